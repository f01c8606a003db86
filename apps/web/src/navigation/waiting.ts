let latest: object | undefined;

/**
 * For the start of something slow that ends by leading elsewhere. Gives a way to ask whether the user still waits for
 * it, having neither left the screen nor begun another such thing.
 */
export function beginWaiting(): () => boolean {
  const wait = { pathname: location.pathname };
  latest = wait;
  return () => latest === wait && location.pathname === wait.pathname;
}
