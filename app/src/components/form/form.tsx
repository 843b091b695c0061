import { zodResolver } from "@hookform/resolvers/zod";
import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { useRef, type ReactNode } from "react";
import {
  FormProvider,
  useForm,
  type DefaultValues,
  type FieldValues,
} from "react-hook-form";
import { toast } from "sonner";
import type * as z from "zod";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { newId, type Attempt } from "@/lib/attempt";

export type FormProps<Input extends FieldValues, Output> = {
  schema: z.ZodType<Output, Input>;
  defaults: NoInfer<DefaultValues<Input>>;
  /** The stored record that an edit starts from. */
  record?: Attempt["opened"];
  onSubmit: (values: Output, attempt: Attempt) => Promise<unknown>;
  /** Runs once the save has succeeded. */
  onDone?: () => void;
  /** Announced once the save has succeeded. */
  done?: string;
  submitLabel: string;
  /** One column and a full-width button, in place of two columns. */
  narrow?: boolean;
  /** Empties the fields after a save. */
  resets?: boolean;
  children: ReactNode;
};

/** Validates, saves, and on failure shows why and keeps what was typed. */
export function Form<Input extends FieldValues, Output extends FieldValues>({
  schema,
  defaults,
  record = {},
  onSubmit,
  onDone,
  done,
  submitLabel,
  narrow,
  resets,
  children,
}: FormProps<Input, Output>) {
  const form = useForm<Input, unknown, Output>({
    resolver: zodResolver(schema),
    defaultValues: defaults,
  });
  const attempt = useRef<Attempt>({ id: newId(), opened: record });
  // The button is disabled only after a render, which a second Enter can beat.
  const saving = useRef(false);
  const save = useMutation({
    mutationFn: (values: Output) => onSubmit(values, attempt.current),
    onSuccess: (_, values) => {
      attempt.current = {
        id: newId(),
        opened: { ...attempt.current.opened, ...values },
      };
      if (done) toast.success(done);
      if (resets) form.reset();
      onDone?.();
    },
    onSettled: () => {
      saving.current = false;
    },
  });
  const submit = form.handleSubmit((values) => {
    if (saving.current) return;
    saving.current = true;
    save.mutate(values);
  }, save.reset);

  return (
    <FormProvider {...form}>
      <form
        noValidate
        onSubmit={(event) => void submit(event)}
        className={clsx("grid grid-cols-1 gap-4", !narrow && "sm:grid-cols-2")}
      >
        {children}
        <div className="col-span-full space-y-4 pt-1 text-right">
          {save.error && <Notice kind="error">{save.error.message}</Notice>}
          <Button
            type="submit"
            disabled={save.isPending}
            className={clsx(narrow && "w-full")}
          >
            {submitLabel}
          </Button>
        </div>
      </form>
    </FormProvider>
  );
}
