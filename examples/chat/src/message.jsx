import { getToolName, isToolUIPart } from "ai";
import { useEffect, useState } from "react";
import { onClosed } from "./magi.js";

/** Only the newest message has `answer`, since the SDK can send no other again. */
export function Message({ message, answer }) {
  const about = message.metadata?.magi ?? {};
  const ended = useEnding(about);
  return (
    <article className={message.role}>
      {about.replay && <p className="notice">Replay of a recording</p>}
      {message.parts.map((part, index) => (
        <Part key={index} part={part} answer={answer} ended={ended} />
      ))}
    </article>
  );
}

/** No response is open while a message waits, so it would not hear that its case was cancelled. */
function useEnding({ case_id, status, replay }) {
  const [ended, setEnded] = useState();
  const waits = status === "waiting" && !replay;
  useEffect(() => (waits ? onClosed(case_id, setEnded) : undefined), [case_id, waits]);
  return ["completed", "failed", "cancelled"].includes(status) ? status : ended;
}

function Part({ part, answer, ended }) {
  const { persona, void: takenBack } = part.providerMetadata?.magi ?? {};
  const { data } = part;
  if (takenBack) return null;
  if (isToolUIPart(part)) return <Tool part={part} answer={answer} ended={ended} />;
  switch (part.type) {
    case "text":
    case "reasoning":
      return <Said className={part.type} persona={persona} words={part.text} />;
    case "file":
      return <p className="notice">{part.filename}</p>;
    case "data-vote":
      return <Said persona={data.persona} words={`${data.verdict}: ${data.reasoning}`} />;
    case "data-error":
      return <Said className="notice" persona={data.persona} words={data.message} />;
    case "data-ruling":
      return <p className="ruling">{`${data.label} ${data.summary}`}</p>;
    case "data-waiting":
      return data.over || ended ? null : <p className="notice">Waiting: {data.reason}</p>;
    case "data-result":
      return data.notice && <p className="notice">{data.notice}</p>;
    default:
      return null;
  }
}

function Said({ className, persona, words }) {
  return (
    <p className={className}>
      {persona && <b className={persona}>{persona} </b>}
      {words}
    </p>
  );
}

function Tool({ part, answer, ended }) {
  const name = getToolName(part);
  const unsettled = !part.state.startsWith("output-");
  const decide = (approved) => () => answer({ id: part.approval.id, approved });
  return (
    <fieldset>
      <legend>{name}</legend>
      <code>{JSON.stringify(part.input)}</code>
      {unsettled && ended && <output>The case has ended: {ended}</output>}
      {part.state === "approval-requested" && answer && !ended && (
        <p>
          <button onClick={decide(true)}>Approve</button>{" "}
          <button onClick={decide(false)}>Deny</button>
        </p>
      )}
      {part.state === "output-available" && <output>{JSON.stringify(part.output)}</output>}
      {part.state === "output-error" && <output>{part.errorText}</output>}
      {part.state === "output-denied" && <output>Denied</output>}
    </fieldset>
  );
}
