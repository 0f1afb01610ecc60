/**
 * Do something now, and again after each pause while the tab is in view.
 * @param {() => Promise<unknown>} work It must not throw.
 * @param {() => number} pauseMs
 * @returns {() => void} Stops it.
 */
export function poll(work, pauseMs) {
  const stopped = new AbortController();
  const { signal } = stopped;
  (async () => {
    // The first await keeps an effect that starts this from following what the work reads.
    await null;
    while (!signal.aborted) {
      await work();
      await new Promise((wake) => setTimeout(wake, pauseMs()));
      if (!document.hidden) continue;
      await new Promise((wake) =>
        document.addEventListener("visibilitychange", wake, { once: true, signal }),
      );
    }
  })();
  return () => stopped.abort();
}

/**
 * Calls made while the work runs share one more run after it, so each sees what is current.
 * @param {() => Promise<void>} work It must not throw.
 */
export function oneAtATime(work) {
  let running = Promise.resolve();
  let queued = false;
  return () => {
    if (queued) return running;
    queued = true;
    return (running = running.then(() => {
      queued = false;
      return work();
    }));
  };
}
