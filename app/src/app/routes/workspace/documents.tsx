import { FileText } from "lucide-react";
import { useDocuments } from "@/api/documents";
import { Page } from "@/components/layouts/page";
import { Empty } from "@/components/ui/empty";
import { Loaded } from "@/components/ui/loaded";
import { DocumentTable } from "@/features/documents/components/document-table";
import { UploadDocument } from "@/features/documents/components/document-form";

export default function Documents() {
  return (
    <Page
      title="Documents"
      description="Private to you and to whoever owns or manages the property."
      actions={<UploadDocument />}
    >
      <Loaded queries={{ documents: useDocuments() }}>
        {({ documents }) =>
          documents.length > 0 ? (
            <DocumentTable documents={documents} />
          ) : (
            <Empty icon={FileText} title="No documents yet">
              Keep sale deeds, agreements and tax receipts here, with their
              expiry dates.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
