// A promptfoo assertion: the council says whether an output meets a criterion.
// promptfooconfig.yaml shows how to use it.

export default async function council(output, { prompt, config }) {
  try {
    const result = await post("cases?wait=true", {
      question: "Does the answer meet the criterion?",
      context: { task: prompt, answer: output, criterion: config.criterion },
      council: config.council,
      metadata: { source: "promptfoo" },
      background: true,
    });
    // Nobody would read the person's ruling, so take it out of their inbox.
    if (result.waiting) await post(`cases/${result.case_id}/cancel`);
    const verdict = result.status === "completed" ? result.final?.verdict : undefined;
    if (verdict !== "approved" && verdict !== "rejected") {
      const why = result.error?.message ?? "the council did not settle it";
      throw new Error(`case ${result.case_id}: ${why}`);
    }
    const pass = verdict === "approved";
    return { pass, score: Number(pass), reason: `${result.final.summary} (${result.case_id})` };
  } catch (error) {
    // An error fails the test even under `not-javascript`, which would invert `pass: false`.
    throw new Error(`No ruling from MAGI: ${error.message}`);
  }
}

async function post(path, body) {
  const { MAGI_URL = "http://127.0.0.1:8000", MAGI_API_KEY } = process.env;
  const response = await fetch(`${MAGI_URL.replace(/\/$/, "")}/api/v1/${path}`, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      ...(MAGI_API_KEY && { Authorization: `Bearer ${MAGI_API_KEY}` }),
    },
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}
