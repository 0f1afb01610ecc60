import { useEffect, useMemo, useRef, useState } from "/static/vendor/preact.js";
import { problemOf } from "../api/http.js";
import { oneAtATime, poll } from "../state/polling.js";
import { isDemo } from "../state/server.js";
import { words } from "../i18n/language.js";
import { keptPlace } from "./paged-place.js";

const PAGE_SIZE = "25";

/** Name the browser's tab. @param {string} [title] */
export function useTitle(title) {
  const parts = [isDemo.value && words.value.demo.label, title?.slice(0, 80), "MAGI"];
  const whole = parts.filter(Boolean).join(" · ");
  useEffect(() => {
    document.title = whole;
  }, [whole]);
}

/**
 * What `load` gives, read again when a key changes and, if asked, every so often.
 * However fast the keys change, one load runs at a time.
 * @template T
 * @param {() => Promise<T>} load
 * @param {unknown[]} keys
 * @param {number} [pollMs]
 */
export function useLoaded(load, keys, pollMs) {
  const [value, setValue] = useState(/** @type {T | undefined} */ (undefined));
  const [problem, setProblem] = useState(/** @type {Problem | null} */ (null));
  const latest = useRef(load);
  latest.current = load;
  const reload = useMemo(
    () =>
      oneAtATime(async () => {
        try {
          setValue(await latest.current());
          setProblem(null);
        } catch (error) {
          setProblem(problemOf(error));
        }
      }),
    [],
  );
  useEffect(() => (pollMs ? poll(reload, () => pollMs) : void reload()), keys);
  return { value, problem, reload };
}

/**
 * What matches a query, a page at a time.
 * @template Item
 * @template {Query} Filters
 * @param {(query: Filters) => Promise<Page<Item>>} listPage
 * @param {Filters} query
 */
export function usePages(listPage, query) {
  const [list, setList] = useState(/** @type {Page<Item>} */ ({ items: [], next_cursor: null }));
  const [problem, setProblem] = useState(/** @type {Problem | null} */ (null));
  const [busy, setBusy] = useState(true);
  const latest = useRef(0);

  /** At least one page more. @param {Page<Item> | null} before The pages so far. @param {number} fewest */
  async function fetchPages(before, fewest) {
    const mine = ++latest.current;
    setBusy(true);
    setProblem(null);
    try {
      let pages = before;
      do {
        const cursor = pages?.next_cursor;
        const page = await listPage({ ...query, limit: PAGE_SIZE, ...(cursor && { cursor }) });
        if (mine !== latest.current) return;
        pages = { ...page, items: [...(pages?.items ?? []), ...page.items] };
      } while (pages.next_cursor && pages.items.length < fewest);
      setList(pages);
    } catch (error) {
      if (mine !== latest.current) return;
      setProblem(problemOf(error));
    }
    setBusy(false);
  }

  useEffect(() => void fetchPages(null, keptPlace()?.rows ?? 0), [JSON.stringify(query)]);
  return {
    items: list.items,
    problem,
    busy,
    reload: () => fetchPages(null, list.items.length),
    // While another query loads, the cursor is still the last one's.
    more: list.next_cursor ? () => busy || fetchPages(list, 0) : null,
  };
}
