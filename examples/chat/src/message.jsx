import { getToolName, isToolUIPart } from "ai";

export function Message({ message, answer }) {
  return (
    <article className={message.role}>
      {message.metadata?.magi?.replay && <p className="notice">Replay of a recording</p>}
      {message.parts.map((part, index) => (
        <Part key={index} part={part} answer={answer} />
      ))}
    </article>
  );
}

function Part({ part, answer }) {
  const { persona, void: takenBack } = part.providerMetadata?.magi ?? {};
  const { data } = part;
  if (takenBack) return null;
  if (isToolUIPart(part)) return <Tool part={part} answer={answer} />;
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
      return data.over ? null : <p className="notice">Waiting: {data.reason}</p>;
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

function Tool({ part, answer }) {
  const name = getToolName(part);
  const decide = (approved) => () => answer({ id: part.approval.id, approved });
  return (
    <fieldset>
      <legend>{name}</legend>
      <code>{JSON.stringify(part.input)}</code>
      {part.state === "approval-requested" && (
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
