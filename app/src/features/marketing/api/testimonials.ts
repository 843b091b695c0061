import { useQuery } from "@tanstack/react-query";
import { unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export function useTestimonials() {
  return useQuery({
    queryKey: ["testimonials"],
    queryFn: async () => {
      const result = await supabase
        .from("testimonials")
        .select("*")
        .order("created_at", { ascending: true });
      if (result.error)
        console.error("Error fetching testimonials:", result.error);
      return unwrap(result);
    },
  });
}
