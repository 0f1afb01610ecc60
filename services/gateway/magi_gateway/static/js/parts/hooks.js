import { useEffect, useRef, useState } from "/static/vendor/preact.js";
import { listCases, problemOf } from "../api/http.js";
import { isDemo } from "../state/server.js";
import { words } from "../words/language.js";

const PAGE_SIZE = "25";

/** Name the browser's tab. @param {string} [title] */
export function useTitle(title) {
  const parts = [isDemo.value && words.value.demo.label, title?.slice(0, 80), "MAGI"];
  const whole = parts.filter(Boolean).join(" · ");
  useEffect(() => {
    document.title = whole;
  }, [whole]);
}

/** The cases that match a query, a page at a time. @param {Record<string, string>} query */
export function useCases(query) {
  const [list, setList] = useState(/** @type {CaseList} */ ({ cases: [], next_cursor: null }));
  const [problem, setProblem] = useState(/** @type {Problem | null} */ (null));
  const [busy, setBusy] = useState(true);
  const latest = useRef(0);

  /** @param {CaseList} [before] The pages so far. */
  async function fetchPage(before) {
    const mine = ++latest.current;
    const cursor = before?.next_cursor;
    setBusy(true);
    setProblem(null);
    try {
      const page = await listCases({ ...query, limit: PAGE_SIZE, ...(cursor && { cursor }) });
      if (mine !== latest.current) return;
      setList({ ...page, cases: [...(before?.cases ?? []), ...page.cases] });
    } catch (error) {
      if (mine !== latest.current) return;
      setProblem(problemOf(error));
    }
    setBusy(false);
  }

  useEffect(() => void fetchPage(), [JSON.stringify(query)]);
  return {
    cases: list.cases,
    problem,
    busy,
    reload: () => fetchPage(),
    // While another query loads, the cursor is still the last one's.
    more: list.next_cursor ? () => busy || fetchPage(list) : null,
  };
}
