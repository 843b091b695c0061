import type { ReactNode } from "react";
import { ConfirmButton, Dialog } from "../../components/Dialog";
import { Loaded } from "../../components/Loaded";
import { Problem } from "../../components/Problem";
import { cut } from "../../lib/format";
import { useChange, useRead } from "../../lib/queries";
import { download, remove, type StoredFile } from "./api";

const MAX_PREVIEW_BYTES = 10_000_000;
const MAX_PREVIEW_CHARACTERS = 20_000;

export function FilePreview({
  file,
  onClose,
}: {
  file: StoredFile;
  onClose: () => void;
}): ReactNode {
  const removal = useChange(remove);
  const save = useChange(async (backend) => {
    const href = URL.createObjectURL(await download(backend, file));
    Object.assign(document.createElement("a"), {
      href,
      download: file.name.split("/").pop(),
    }).click();
    URL.revokeObjectURL(href);
  });
  const isImage = /^image\/(png|jpeg|gif|webp|avif)/.test(file.type ?? "");
  const isText = /^text\/|[/+](json|xml)/.test(file.type ?? "");
  const canShow = (isImage || isText) && (file.size ?? 0) <= MAX_PREVIEW_BYTES;
  return (
    <Dialog title={file.name} onClose={onClose}>
      {canShow ? (
        <Contents file={file} isImage={isImage} />
      ) : (
        <p className="empty">This file has no preview.</p>
      )}
      <Problem error={removal.error ?? save.error} />
      <div className="toolbar">
        <ConfirmButton
          label="Delete file"
          question="Delete this file?"
          onConfirm={() => removal.mutate(file, { onSuccess: onClose })}
        />
        <button className="push" onClick={onClose}>
          Close
        </button>
        <button className="primary" onClick={() => save.mutate()}>
          Download
        </button>
      </div>
    </Dialog>
  );
}

function Contents({
  file,
  isImage,
}: {
  file: StoredFile;
  isImage: boolean;
}): ReactNode {
  const contents = useRead(["contents", file], async (backend) => {
    const bytes = await download(backend, file);
    return isImage ? bytes : cut(await bytes.text(), MAX_PREVIEW_CHARACTERS);
  });
  const show = (bytes: Blob) => (image: HTMLImageElement) => {
    const url = (image.src = URL.createObjectURL(bytes));
    return () => URL.revokeObjectURL(url);
  };
  return (
    <Loaded query={contents}>
      {(contents) =>
        typeof contents === "string" ? (
          <pre>{contents}</pre>
        ) : (
          <img ref={show(contents)} alt={file.name} />
        )
      }
    </Loaded>
  );
}
