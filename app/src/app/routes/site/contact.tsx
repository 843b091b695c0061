import { useSearchParams } from "react-router";
import { SitePage } from "@/components/layouts/page";
import { MessageForm } from "@/components/message-form";
import { Segments } from "@/components/ui/filters";
import { sendMessage } from "@/features/marketing/api/messages";

const copy = {
  contact: {
    title: "Contact us",
    description:
      "A question about the product, your account or your data? Write to us.",
    submitLabel: "Send message",
    done: "Message sent. We will reply by email.",
  },
  demo: {
    title: "Book a demo",
    description:
      "Tell us about your properties and when suits you, and we will walk you through Aangan.",
    submitLabel: "Request demo",
    done: "Demo requested. We will email you to fix a time.",
  },
};

export default function Contact() {
  const [params, setParams] = useSearchParams();
  const topic = params.get("topic") === "demo" ? "demo" : "contact";
  const { title, description, ...form } = copy[topic];
  return (
    <SitePage eyebrow="Talk to us" title={title} description={description}>
      <div className="card max-w-3xl space-y-6 p-6">
        <Segments
          label="Topic"
          options={{ contact: "Ask a question", demo: "See a demo" }}
          value={topic}
          onChange={(next) => {
            setParams({ topic: next }, { replace: true });
          }}
        />
        <MessageForm
          send={(message) => sendMessage({ ...message, topic })}
          {...form}
        />
      </div>
    </SitePage>
  );
}
