// Keys, drafts and resending for the task page. The page works without any of it.
(() => {
  const screen = () => document.getElementById("screen");
  const questions = () => [...screen().querySelectorAll(".question")];
  const radios = (question) => [...question.querySelectorAll("input")];
  const show = (id, visible) => { document.getElementById(id).hidden = !visible; };

  // A draft outlives a reload, or a closed tab, for as long as its task is the current one.
  const draftKey = `juryroom-draft:${location.pathname}`;

  function saveDraft() {
    const { csrfmiddlewaretoken, ...draft } = Object.fromEntries(new FormData(screen()));
    try { localStorage.setItem(draftKey, JSON.stringify(draft)); } catch { /* storage may be turned off */ }
  }

  function takeDraft() {
    try {
      const draft = JSON.parse(localStorage.getItem(draftKey));
      if (draft?.task === screen().elements.task.value) return draft;
      localStorage.removeItem(draftKey);
    } catch { /* storage may be turned off */ }
    return {};
  }

  function startTask() {
    for (const [name, value] of Object.entries(takeDraft())) {
      if (screen().elements[name]) screen().elements[name].value = value;
    }
    // A long last turn should be read from its start, not from its end.
    const dialogue = screen().querySelector(".from-end");
    const lastTurn = dialogue?.querySelector("li:last-child");
    if (lastTurn) dialogue.scrollTop = Math.min(0, dialogue.clientHeight - lastTurn.offsetHeight - 24);
    document.getElementById("position").focus({ preventScroll: true });
    (screen().querySelector(".error") ?? document.body).scrollIntoView();
  }

  function focusQuestion(question) {
    (question.querySelector(":checked") ?? radios(question)[0]).focus();
  }

  function choose(question, radio) {
    radio.checked = true;
    saveDraft();
    const next = questions()[questions().indexOf(question) + 1];
    if (next) focusQuestion(next);
    else (screen().querySelector("#reason:invalid") ?? document.getElementById("send")).focus();
  }

  document.addEventListener("keydown", (event) => {
    const { target, key, code } = event;
    if (key === "Enter" && event.repeat) event.preventDefault();
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("[type=text], textarea") || document.querySelector(":popover-open")) return;
    const current = target.closest(".question") ?? questions().find((each) => !each.querySelector(":checked"));
    if (key === "Backspace") {
      focusQuestion(questions()[questions().indexOf(current) - 1] ?? current ?? questions().at(-1));
    } else if (key === "Enter" && !target.matches("a, button, input")) {
      screen().requestSubmit();
    } else {
      // By the key's place, so that it works on layouts where digits need Shift.
      const digit = /^(?:Digit|Numpad)(\d)$/.exec(code)?.[1];
      const place = digit > 0 ? digit - 1 : { a: 0, b: -1 }[key.toLowerCase()];
      const radio = current && place !== undefined && radios(current).at(place);
      if (!radio) return;
      choose(current, radio);
    }
    event.preventDefault();
  });

  document.addEventListener("input", saveDraft);

  // The server counts an answer once however often it arrives, so sending again is always safe.
  let resend;
  let failures = 0;

  function sendAgain() {
    clearTimeout(resend);
    if (failures) screen().requestSubmit();
  }

  function sendLater() {
    show("unsent", true);
    clearTimeout(resend);
    resend = setTimeout(sendAgain, Math.min(1000 * 2 ** failures++, 15000));
  }

  function settle() {
    clearTimeout(resend);
    failures = 0;
    show("unsent", false);
  }

  document.addEventListener("htmx:sendError", sendLater);
  document.addEventListener("htmx:timeout", sendLater);
  document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
    if (xhr.status >= 500 || xhr.status === 429) return sendLater();
    settle();
    show("refused", true);
  });
  document.addEventListener("htmx:afterSwap", () => {
    settle();
    show("refused", false);
    startTask();
  });
  window.addEventListener("online", sendAgain);

  startTask();
})();
