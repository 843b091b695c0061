import { useId, useState, type ReactNode } from "react";

function showModal(dialog: HTMLDialogElement | null): void {
  if (dialog && !dialog.open) dialog.showModal();
}

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <dialog
      ref={showModal}
      onClose={(event) => event.target === event.currentTarget && onClose()}
      aria-labelledby={id}
    >
      <h2 id={id}>{title}</h2>
      {children}
    </dialog>
  );
}

/** Asks before something that cannot be undone. It closes on either answer. */
export function Confirmation({
  label,
  question,
  onConfirm,
  onClose,
}: {
  label: string;
  question: string;
  onConfirm: () => void;
  onClose: () => void;
}): ReactNode {
  const confirm = (): void => {
    onClose();
    onConfirm();
  };
  return (
    <Dialog title={question} onClose={onClose}>
      <div className="toolbar end">
        <button type="button" onClick={onClose}>
          Cancel
        </button>
        <button type="button" className="danger" onClick={confirm}>
          {label}
        </button>
      </div>
    </Dialog>
  );
}

/** A button for what cannot be undone, which asks first. */
export function ConfirmButton({
  label,
  question,
  onConfirm,
}: {
  label: string;
  question: string;
  onConfirm: () => void;
}): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button type="button" className="danger" onClick={() => setAsking(true)}>
        {label}
      </button>
      {asking && (
        <Confirmation
          label={label}
          question={question}
          onConfirm={onConfirm}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
