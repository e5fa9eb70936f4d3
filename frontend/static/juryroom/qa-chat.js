// The number keys choose a judgment.
document.addEventListener("keydown", (event) => {
  // A held key would judge the next question too, unseen.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || !/^[1-3]$/.test(event.key)) return;
  if (!document.querySelector(":popover-open")) document.querySelector(`#screen [data-key="${event.key}"]`)?.click();
});
