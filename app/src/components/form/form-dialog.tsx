import type { ReactNode } from "react";
import type { FieldValues } from "react-hook-form";
import { Dialog } from "@/components/ui/dialog";
import { Form, type FormProps } from "./form";

/** A form in a dialog, which closes once it is saved. */
export function FormDialog<
  Input extends FieldValues,
  Output extends FieldValues,
>({
  title,
  description,
  trigger,
  ...form
}: Omit<FormProps<Input, Output>, "onDone"> & {
  title: string;
  description?: string;
  trigger: ReactNode;
}) {
  return (
    <Dialog {...{ title, description, trigger }}>
      {(close) => <Form {...form} onDone={close} />}
    </Dialog>
  );
}
