const CONTROLS = 'a, button, input, select, textarea';

/** Whatever lies around an element, the nearest first. No control is among them, which a second Enter would press. */
function surroundingsOf(element: Element): Element[] {
  const { nextElementSibling: next, previousElementSibling: previous, parentElement: parent } = element;
  if (!parent || element.matches('main')) return [];
  const beside = [next, previous].flatMap((one) => (one && !one.matches(CONTROLS) ? [one] : []));
  return [...beside, parent, ...surroundingsOf(parent)];
}

function canHoldFocus(element: Element): element is HTMLElement {
  return element instanceof HTMLElement && element.offsetHeight > 0 && !element.matches(':disabled');
}

function moveFocusTo(element: HTMLElement): void {
  if (element.tabIndex < 0 && !element.hasAttribute('tabindex')) {
    element.tabIndex = -1;
    element.addEventListener('blur', () => element.removeAttribute('tabindex'), { once: true });
  }
  element.focus({ preventScroll: true });
}

export function focusScreen(): void {
  const screen = document.querySelector('main');
  if (screen) moveFocusTo(screen);
}

/** When what has the focus vanishes, the keyboard goes on from the nearest thing that is left. */
export function keepFocus(page: HTMLElement): void {
  let focused: Element | undefined;
  let refuges: Element[] = [];
  addEventListener('focusin', ({ target }) => {
    if (!(target instanceof Element)) return;
    focused = target;
    // Dialogs and menus lie outside the page, and give the focus back to where it was.
    if (page.contains(target)) refuges = [target, ...surroundingsOf(target)];
  });
  function recover(): void {
    if (focused?.isConnected !== false || document.activeElement !== document.body) return;
    const refuge = refuges.find(canHoldFocus);
    if (refuge) moveFocusTo(refuge);
    else focusScreen();
  }
  new MutationObserver(() => requestAnimationFrame(recover)).observe(document.body, { childList: true, subtree: true });
}
