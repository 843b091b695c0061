import type { ReactNode } from "react";
import { ConfirmButton } from "../../components/Dialog";
import { Loaded } from "../../components/Loaded";
import { Problem } from "../../components/Problem";
import { ListItem, Screen } from "../../components/Screen";
import { linkTo, useAddress } from "../../lib/address";
import { formatTime } from "../../lib/format";
import { useChange, useRead } from "../../lib/queries";

interface Message {
  id: string;
  channel: "email" | "sms";
  to: string;
  subject: string | null;
  text: string;
  html: string | null;
  code: string | null;
  link: string | null;
  sent_at: string;
}

// A mail may load nothing and run nothing, and its links open in a new tab.
const MAIL_HEAD = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<base target="_blank"><style>body { font-family: system-ui, sans-serif; margin: 1.5rem }</style>`;

const subjectOf = ({ subject, channel }: Message): string =>
  subject ?? (channel === "sms" ? "Text message" : "No subject");

export function InboxScreen(): ReactNode {
  const inbox = useRead(
    ["inbox"],
    (backend) => backend.control<Message[]>("GET", "/inbox"),
    { live: true },
  );
  const clear = useChange((backend) => backend.control("DELETE", "/inbox"));
  const chosen = useAddress().get("message");
  const current =
    inbox.data?.find(({ id }) => id === chosen) ?? inbox.data?.[0];
  const list = inbox.data?.map((message) => (
    <ListItem
      key={message.id}
      href={linkTo({ message: message.id })}
      current={message === current}
      title={subjectOf(message)}
    >
      {message.to}
    </ListItem>
  ));
  return (
    <Screen
      title="Inbox"
      list={current && list}
      tools={
        current && (
          <ConfirmButton
            label="Clear inbox"
            question="Delete every message?"
            onConfirm={clear.mutate}
          />
        )
      }
    >
      <Problem error={clear.error} />
      <Loaded
        query={inbox}
        empty="No mail or text messages yet. Those that auth sends arrive here, and go nowhere else."
      >
        {() => current && <MessageView message={current} />}
      </Loaded>
    </Screen>
  );
}

function MessageView({ message }: { message: Message }): ReactNode {
  const { to, sent_at, code, link, html, text } = message;
  return (
    <>
      <div className="toolbar">
        <h2>{subjectOf(message)}</h2>
        {link && /^https?:/i.test(link) && (
          <a
            className="button primary push"
            href={link}
            target="_blank"
            rel="noreferrer"
          >
            Open link
          </a>
        )}
      </div>
      <dl>
        <dt>To</dt>
        <dd>{to}</dd>
        <dt>Sent</dt>
        <dd>{formatTime(sent_at)}</dd>
        {code && (
          <>
            <dt>Code</dt>
            <dd>
              <code className="code">{code}</code>
            </dd>
          </>
        )}
      </dl>
      {html ? (
        <iframe
          title="Message"
          sandbox="allow-popups allow-popups-to-escape-sandbox"
          srcDoc={MAIL_HEAD + html}
        />
      ) : (
        <pre>{text}</pre>
      )}
    </>
  );
}
