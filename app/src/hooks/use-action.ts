import { useMutation } from "@tanstack/react-query";
import { toast } from "sonner";

/** A write started by a single control, with no form to show its error in. */
export function useAction<Input = void, Output = unknown>(
  action: (input: Input) => Promise<Output>,
  done?: string,
) {
  return useMutation({
    mutationFn: action,
    onSuccess: () => {
      if (done) toast.success(done);
    },
    onError: (error) => {
      toast.error(error.message);
    },
  });
}
