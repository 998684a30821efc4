// Moving about the page: the links to its sections, the choices, Back, and the keyboard's focus.

const menuButton = document.getElementById("menu");
const showMenu = (isOpen) => menuButton.setAttribute("aria-expanded", isOpen);

let isUsingKeys = false;

/**
 * `isVisited` marks an entry whose scroll position the browser has, and will restore on Back.
 * Arrow keys pass through the options of a control, and those steps make one entry together.
 */
function addToHistory(address, control) {
  if (address === (location.hash || "#")) return;
  const isPassing = control && isUsingKeys && history.state?.control === control;
  history[isPassing ? "replaceState" : "pushState"]({isVisited: true, control}, "", address);
}

function scrollToChoice() {
  document.getElementById(readChoices().at)?.scrollIntoView();
}

/** Records the changed choices, and shows the page for them. `control` is the id of their list. */
function choose(changes, control) {
  addToHistory(addressWith(changes), control);
  render();
  if (changes.at) scrollToChoice();
}

/** A link that runs `follow` in this page. With a modifier key it opens as any link does. */
function linkWith(changes, follow, attributes, text) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow();
  };
  return element("a", {href: addressWith(changes), onclick, ...attributes}, text);
}

const linkToChoice = (changes, attributes, text) =>
  linkWith(changes, () => choose(changes), attributes, text);

/** A link to the element with this id, which keeps the choices and hands it the focus. */
function linkTo(id, attributes, text) {
  const follow = () => {
    showMenu(false);
    addToHistory(addressWith({at: id}));
    const target = document.getElementById(id);
    target.tabIndex = -1;
    target.focus({preventScroll: true});
    target.scrollIntoView();
  };
  return linkWith({at: id}, follow, attributes, text);
}

/** The id of the section that the reader has scrolled to, or null at the top of the page. */
function sectionInView() {
  const [, ...later] = document.querySelectorAll("section");
  const reached = later.filter((section) => section.getBoundingClientRect().top < 120);
  return reached.at(-1)?.id ?? null;
}

const focusable = "a, button, select, input, summary";

/** Runs `refill`, then focuses the control that has taken the place of the focused one. */
function keepingFocus(refill) {
  const focused = document.activeElement;
  const part = focused.closest("section, nav")?.id;
  const controls = () => [...(document.getElementById(part)?.querySelectorAll(focusable) ?? [])];
  const place = controls().indexOf(focused);
  refill();
  if (focused.isConnected) return;
  const successor = document.getElementById(focused.id) ?? controls()[place];
  (successor ?? workloadChoice).focus({preventScroll: true});
}

/** Back, Forward, or an address that the reader has typed. */
function followAddress({state}) {
  if (renderedAddress !== addressWith({at: null})) render();
  if (!state?.isVisited) scrollToChoice();
  history.replaceState({isVisited: true}, "");
}

function startNavigation() {
  menuButton.addEventListener("click", () => showMenu(menuButton.ariaExpanded !== "true"));
  document.addEventListener("click", ({target}) => {
    if (target !== menuButton) showMenu(false);
  });
  document.addEventListener("pointerdown", () => (isUsingKeys = false));
  document.addEventListener("keydown", ({key}) => {
    isUsingKeys = key.startsWith("Arrow");
    if (key !== "Escape" || menuButton.ariaExpanded !== "true") return;
    showMenu(false);
    menuButton.focus();
  });
  addEventListener("popstate", followAddress);
  followAddress(history);
}
