import { ExternalLink } from "lucide-react";
import { useState } from "react";
import type { StoredDocument } from "@/api/documents";
import { Button, ButtonLink } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Deadline } from "@/components/ui/deadline";
import { Dialog } from "@/components/ui/dialog";
import { SearchBox } from "@/components/ui/filters";
import { Loaded } from "@/components/ui/loaded";
import { Titled } from "@/components/ui/rows";
import { Table, type Column } from "@/components/ui/table";
import { documentKinds } from "@/config/labels";
import { useUser } from "@/lib/auth";
import { dayInIndia, formatDay } from "@/lib/dates";
import { matches } from "@/lib/wording";
import { deleteDocument, useDocumentLink } from "../api/documents";
import { EditDocument } from "./document-form";

function SignedLink({ path }: { path: string }) {
  return (
    <Loaded queries={{ link: useDocumentLink(path) }}>
      {({ link }) => (
        <div className="flex flex-wrap gap-2">
          <input
            readOnly
            aria-label="Link to share"
            value={link}
            className="control flex-1 basis-48"
            onFocus={(event) => {
              event.target.select();
            }}
          />
          <ButtonLink
            to={link}
            target="_blank"
            rel="noreferrer"
            reloadDocument
            icon={ExternalLink}
          >
            Open the file
          </ButtonLink>
        </div>
      )}
    </Loaded>
  );
}

function Actions({ document }: { document: StoredDocument }) {
  const mine = [document.owner_id, document.keeper_id].includes(useUser().id);
  return (
    <div className="inline-flex items-center gap-1">
      <Dialog
        title={document.title}
        description="Anyone with this link can open the file for the next 24 hours."
        trigger={
          <Button variant="secondary" size="small">
            Open or share
          </Button>
        }
      >
        {() => <SignedLink path={document.path} />}
      </Dialog>
      {mine && <EditDocument document={document} />}
      {mine && (
        <ConfirmDelete
          name={document.title}
          onConfirm={() => deleteDocument(document.id)}
        />
      )}
    </div>
  );
}

const columns: Column<StoredDocument>[] = [
  {
    header: "Document",
    cell: (document) => (
      <Titled title={document.title} detail={document.properties?.name} />
    ),
  },
  { header: "Kind", cell: (document) => documentKinds[document.kind] },
  {
    header: "Added",
    cell: (document) => formatDay(dayInIndia(document.created_at)),
  },
  {
    header: "Expires",
    cell: (document) =>
      document.expires_on && (
        <Deadline day={document.expires_on} passed="Expired" />
      ),
  },
  {
    header: "Actions",
    end: true,
    cell: (document) => <Actions document={document} />,
  },
];

export function DocumentTable({ documents }: { documents: StoredDocument[] }) {
  const [search, setSearch] = useState("");
  const shown = documents.filter((document) =>
    matches(search, [
      document.title,
      document.properties?.name,
      documentKinds[document.kind],
    ]),
  );
  return (
    <>
      <SearchBox label="Search documents" value={search} onChange={setSearch} />
      <Table
        label="Documents"
        columns={columns}
        rows={shown}
        rowKey={(document) => document.id}
        empty="No documents match"
      />
    </>
  );
}
