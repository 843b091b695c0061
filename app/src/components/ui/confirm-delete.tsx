import { Trash2 } from "lucide-react";
import { useAction } from "@/hooks/use-action";
import { Button, IconButton } from "./button";
import { Dialog } from "./dialog";

type Props = {
  name: string;
  verb?: string;
  consequence?: string;
  onConfirm: () => Promise<unknown>;
};

/** A delete button that asks first. */
export function ConfirmDelete({
  name,
  verb = "Delete",
  consequence = "This cannot be undone.",
  onConfirm,
}: Props) {
  const removal = useAction(onConfirm);
  return (
    <Dialog
      role="alertdialog"
      title={`${verb} ${name}?`}
      description={consequence}
      trigger={<IconButton label={`${verb} ${name}`} icon={Trash2} />}
    >
      {(close) => (
        <div className="flex justify-end gap-3">
          <Button variant="secondary" onClick={close}>
            Cancel
          </Button>
          <Button
            variant="danger"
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
