// Small comforts for the organizer's pages, which all work without them.
document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const text = target.previousElementSibling;
  getSelection().selectAllChildren(text);
  // Pages served over plain HTTP from another machine have no clipboard; the text is then left selected.
  await navigator.clipboard?.writeText(text.textContent).then(() => {
    target.textContent = "Copied";
    setTimeout(() => { target.textContent = "Copy"; }, 1500);
  }, () => {});
});

document.addEventListener("submit", (event) => {
  const button = event.submitter;
  const { confirm: question, busy } = button?.dataset ?? {};
  if (button?.hasAttribute("aria-busy") || (question && !confirm(question))) return event.preventDefault();
  if (!busy) return;
  button.setAttribute("aria-busy", "true");
  const label = button.textContent;
  button.textContent = busy;
  // The Back button restores the page as it was left.
  addEventListener("pageshow", () => {
    button.removeAttribute("aria-busy");
    button.textContent = label;
  }, { once: true });
});

// A poll that was sent on to the sign-in page must not paste that page into this one.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (new URL(event.detail.xhr.responseURL).pathname === location.pathname) return;
  event.preventDefault();
  location.reload();
});
