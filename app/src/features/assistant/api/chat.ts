import { useQuery } from "@tanstack/react-query";
import { fetchPropertyTotals } from "@/api/cash-flow";
import { check, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";
import { answer } from "../answer";
import type { RecordLink } from "../findings";
import type { Records } from "./records";

const MESSAGES_SHOWN = 50;

export function useChat() {
  return useQuery({
    queryKey: ["chat"],
    queryFn: async () => {
      const latest = unwrap(
        await supabase
          .from("chat_messages")
          .select()
          .order("id", { ascending: false })
          .limit(MESSAGES_SHOWN),
      );
      return latest.toReversed().map((message) => ({
        ...message,
        links: message.links as RecordLink[],
      }));
    },
  });
}

export async function ask(question: string, records: Records): Promise<void> {
  const { text, links } = await answer(question, records, fetchPropertyTotals);
  check(
    await supabase
      .from("chat_messages")
      .insert({ question, answer: text, links }),
  );
}

export async function clearChat(userId: string): Promise<void> {
  check(await supabase.from("chat_messages").delete().eq("owner_id", userId));
}
