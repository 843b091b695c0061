import { Page } from "@/components/layouts/page";
import { Notice } from "@/components/ui/notice";
import { Chat } from "@/features/assistant/components/chat";
import { InsightsPanel } from "@/features/assistant/components/insights-panel";

export default function ChatRoute() {
  return (
    <Page
      title="Assistant"
      description="Answers from your own records, with links to them."
    >
      <Notice>
        This assistant is rule-based. It shows what it understood, declines a
        question that it cannot follow in full, and sends nothing to an outside
        model.
      </Notice>
      <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-3">
        <Chat />
        <InsightsPanel />
      </div>
    </Page>
  );
}
