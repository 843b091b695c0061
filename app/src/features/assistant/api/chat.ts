import { useQuery } from "@tanstack/react-query";
import { check, checkInserted, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";
import { answer } from "../answer";
import type { RecordLink } from "../listing";
import type { Asker } from "./records";
import { sources } from "./sources";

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

export async function ask(
  question: string,
  asker: Asker,
  saveId: string,
): Promise<void> {
  const { text, links, understood } = await answer(question, asker, sources);
  checkInserted(
    await supabase
      .from("chat_messages")
      .insert({ question, answer: text, links, understood, save_id: saveId }),
  );
}

export async function clearChat(userId: string): Promise<void> {
  check(await supabase.from("chat_messages").delete().eq("owner_id", userId));
}
