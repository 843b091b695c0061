import { Send } from "lucide-react";
import { useRef, useState } from "react";
import { Link } from "react-router";
import { useRole } from "@/api/profile";
import { Button } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { useAction } from "@/hooks/use-action";
import { newId } from "@/lib/attempt";
import { useUser } from "@/lib/auth";
import { ask, clearChat, useChat } from "../api/chat";
import { useRecordQueries, type Records } from "../api/records";
import type { RecordLink } from "../listing";

const LINKS_SHOWN = 6;

const landlordQuestions = [
  "Who owes rent?",
  "Which leases end soon?",
  "What did I earn last month?",
  "Which property has the best yield?",
];
const tenantQuestions = [
  "Do I owe any rent?",
  "What is my rent?",
  "How much is my deposit?",
  "Are any repairs waiting?",
];

function reveal(exchange: HTMLElement | null): void {
  exchange?.parentElement?.scrollTo({ top: exchange.offsetTop });
}

function Exchange({
  question,
  understood,
  answer,
  links,
  latest,
}: {
  understood: string | null;
  question: string;
  answer: string;
  links: RecordLink[];
  latest: boolean;
}) {
  const [shown, setShown] = useState(LINKS_SHOWN);
  return (
    <div ref={latest ? reveal : null} className="space-y-3 text-sm">
      <p className="ml-auto w-fit max-w-[85%] rounded-2xl rounded-br-sm bg-brand px-4 py-2.5 font-medium text-on-brand">
        {question}
      </p>
      <div className="w-fit max-w-[90%] space-y-2 rounded-2xl rounded-bl-sm bg-raised px-4 py-3">
        {understood && (
          <p className="text-xs text-muted">Understood as: {understood}</p>
        )}
        <p>{answer}</p>
        {links.slice(0, shown).map(({ label, to }, index) => (
          <Link key={index} to={to} className="link block">
            {label}
          </Link>
        ))}
        {links.length > shown && (
          <Button
            variant="ghost"
            size="small"
            onClick={() => {
              setShown(links.length);
            }}
          >
            Show {links.length - shown} more
          </Button>
        )}
      </div>
    </div>
  );
}

function Composer({ records }: { records: Records }) {
  const [draft, setDraft] = useState("");
  const isTenant = useRole() === "tenant";
  // A question that failed keeps its id, so that asking it again cannot store it twice.
  const unsent = useRef(new Map<string, string>());
  const send = useAction(async (question: string) => {
    const id = unsent.current.get(question) ?? newId();
    unsent.current.set(question, id);
    await ask(question, { ...records, isTenant }, id);
    unsent.current.delete(question);
  });
  const suggestions = isTenant ? tenantQuestions : landlordQuestions;
  return (
    <>
      <div className="flex flex-wrap gap-2">
        {suggestions.map((question) => (
          <Button
            key={question}
            variant="secondary"
            size="small"
            disabled={send.isPending}
            onClick={() => {
              send.mutate(question);
            }}
          >
            {question}
          </Button>
        ))}
      </div>
      <form
        className="flex gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          send.mutate(draft.trim(), {
            onSuccess: () => {
              setDraft("");
            },
          });
        }}
      >
        <input
          aria-label="Your question"
          placeholder="Ask about your records"
          maxLength={500}
          className="control"
          value={draft}
          onChange={(event) => {
            setDraft(event.target.value);
          }}
        />
        <Button
          type="submit"
          icon={Send}
          disabled={send.isPending || !draft.trim()}
        >
          Ask
        </Button>
      </form>
    </>
  );
}

export function Chat() {
  const userId = useUser().id;
  const chat = useChat();
  return (
    <Panel
      title="Conversation"
      className="xl:col-span-2"
      action={
        Boolean(chat.data?.length) && (
          <ConfirmDelete
            name="the conversation"
            onConfirm={() => clearChat(userId)}
          />
        )
      }
    >
      <Loaded queries={{ chat, ...useRecordQueries() }}>
        {({ chat, ...records }) => (
          <>
            <div
              role="log"
              aria-label="Messages"
              tabIndex={0}
              className="relative h-96 space-y-5 overflow-y-auto"
            >
              {chat.length === 0 && (
                <p className="grid h-full place-items-center px-6 text-center text-sm text-muted">
                  Ask a question, or pick one below. Name a property, tenant or
                  city to narrow the answer.
                </p>
              )}
              {chat.map(({ id, ...message }, index) => (
                <Exchange
                  key={id}
                  {...message}
                  latest={index === chat.length - 1}
                />
              ))}
            </div>
            <Composer records={records} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
