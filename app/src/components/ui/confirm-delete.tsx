import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "@/hooks/use-action";
import { Button, IconButton } from "./button";
import { Dialog } from "./dialog";

type Props = {
  name: string;
  verb?: string;
  consequence?: string;
  /** In place of the bin, for something other than a deletion. */
  trigger?: ReactNode;
  onConfirm: () => Promise<unknown>;
};

/** A delete button that asks first. */
export function ConfirmDelete({
  name,
  verb = "Delete",
  consequence = "This cannot be undone.",
  trigger,
  onConfirm,
}: Props) {
  const removal = useAction(onConfirm);
  return (
    <Dialog
      role="alertdialog"
      title={`${verb} ${name}?`}
      description={consequence}
      trigger={
        trigger ?? <IconButton label={`${verb} ${name}`} icon={Trash2} />
      }
    >
      {(close) => (
        <div className="flex justify-end gap-3">
          <Button variant="secondary" onClick={close}>
            Cancel
          </Button>
          <Button
            variant={trigger ? "primary" : "danger"}
            disabled={removal.isPending}
            onClick={() => {
              removal.mutate(undefined, { onSuccess: close });
            }}
          >
            {verb}
          </Button>
        </div>
      )}
    </Dialog>
  );
}
