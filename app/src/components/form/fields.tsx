/** Labelled controls, each tied by `name` to the enclosing Form. */
import { clsx } from "clsx";
import { useId, type ComponentProps, type ReactNode } from "react";
import {
  useFormContext,
  useFormState,
  type UseFormRegisterReturn,
} from "react-hook-form";
import { Options } from "@/components/ui/filters";

type FieldProps = {
  name: string;
  label: string;
  hint?: string;
  wide?: boolean;
};
type ControlProps = UseFormRegisterReturn & {
  id: string;
  "aria-invalid": boolean;
  "aria-describedby": string;
};

function Field({
  name,
  label,
  hint,
  wide,
  children,
}: FieldProps & { children: (control: ControlProps) => ReactNode }) {
  const id = useId();
  const { register } = useFormContext();
  const error = useFormState({ name }).errors[name]?.message;
  return (
    <div className={clsx("min-w-0", wide && "col-span-full")}>
      <label htmlFor={id} className="mb-1.5 block text-sm font-medium">
        {label}
      </label>
      {children({
        ...register(name),
        id,
        "aria-invalid": Boolean(error),
        "aria-describedby": `${id}-note`,
      })}
      <p
        id={`${id}-note`}
        aria-live="polite"
        className={clsx(
          "text-xs not-empty:mt-1.5",
          error ? "text-bad" : "text-muted",
        )}
      >
        {typeof error === "string" ? error : hint}
      </p>
    </div>
  );
}

export function TextField({
  name,
  label,
  hint,
  wide,
  ...input
}: FieldProps & ComponentProps<"input">) {
  return (
    <Field {...{ name, label, hint, wide }}>
      {(control) => <input className="control" {...input} {...control} />}
    </Field>
  );
}

export function DateField(props: FieldProps) {
  return <TextField type="date" {...props} />;
}

export function FileField(
  props: FieldProps & { accept: string; multiple?: boolean },
) {
  return <TextField type="file" wide {...props} />;
}

export function TextAreaField(props: FieldProps) {
  return (
    <Field wide {...props}>
      {(control) => (
        <textarea rows={3} className="control block" {...control} />
      )}
    </Field>
  );
}

export function SelectField({
  options,
  blank,
  ...props
}: FieldProps & ComponentProps<typeof Options>) {
  return (
    <Field {...props}>
      {(control) => (
        <select className="control" {...control}>
          <Options options={options} blank={blank} />
        </select>
      )}
    </Field>
  );
}

export function CheckboxField({ name, label }: FieldProps) {
  const { register } = useFormContext();
  return (
    <label className="col-span-full flex items-center gap-2.5 text-sm">
      <input
        type="checkbox"
        className="size-4 accent-brand"
        {...register(name)}
      />
      {label}
    </label>
  );
}

/** A heading between groups of fields. */
export function FieldGroup({ children }: { children: string }) {
  return (
    <p className="eyebrow col-span-full not-first:mt-2 not-first:border-t not-first:pt-5">
      {children}
    </p>
  );
}
