import { ChevronDown } from "lucide-react";
import { Accordion } from "radix-ui";
import { questions } from "../content/questions";
import { Section } from "./section";

export function Faq() {
  return (
    <Section eyebrow="FAQ" title="Frequently asked questions">
      <Accordion.Root
        type="single"
        collapsible
        className="card mx-auto max-w-3xl divide-y"
      >
        {Object.entries(questions).map(([question, answer]) => (
          <Accordion.Item key={question} value={question}>
            <Accordion.Header>
              <Accordion.Trigger className="group flex w-full items-center justify-between gap-4 px-5 py-4 text-left font-medium">
                {question}
                <ChevronDown className="size-4 shrink-0 text-muted transition group-aria-expanded:rotate-180" />
              </Accordion.Trigger>
            </Accordion.Header>
            <Accordion.Content className="px-5 pb-5 text-muted">
              {answer}
            </Accordion.Content>
          </Accordion.Item>
        ))}
      </Accordion.Root>
    </Section>
  );
}
