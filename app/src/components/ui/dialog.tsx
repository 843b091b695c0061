import { clsx } from "clsx";
import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { useState, type ReactNode } from "react";
import { IconButton } from "./button";

type Props = {
  trigger: ReactNode;
  title: string;
  description?: string;
  role?: "dialog" | "alertdialog";
  wide?: boolean;
  children: (close: () => void) => ReactNode;
};

export function Dialog({
  trigger,
  title,
  description,
  role = "dialog",
  wide,
  children,
}: Props) {
  const [open, setOpen] = useState(false);
  return (
    <Primitive.Root open={open} onOpenChange={setOpen}>
      <Primitive.Trigger asChild>{trigger}</Primitive.Trigger>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-50 grid grid-cols-1 place-items-center overflow-y-auto bg-black/70 p-4 print:static print:block print:overflow-visible print:bg-transparent print:p-0">
          <Primitive.Content
            role={role}
            {...(description ? {} : { "aria-describedby": undefined })}
            // A stray click beside a form must not throw away what was typed.
            onInteractOutside={(event) => {
              event.preventDefault();
            }}
            className={clsx(
              "card relative w-full p-6 shadow-2xl print:border-0 print:bg-transparent print:p-0 print:shadow-none",
              wide ? "max-w-4xl max-sm:p-3" : "max-w-xl",
            )}
          >
            <div className="mb-5 pr-8 print:hidden">
              <Primitive.Title className="text-lg font-semibold">
                {title}
              </Primitive.Title>
              {description && (
                <Primitive.Description className="mt-1 text-sm text-muted">
                  {description}
                </Primitive.Description>
              )}
            </div>
            {open &&
              children(() => {
                setOpen(false);
              })}
            <Primitive.Close asChild>
              <IconButton
                label="Close"
                icon={X}
                className="absolute top-4 right-4 print:hidden"
              />
            </Primitive.Close>
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
