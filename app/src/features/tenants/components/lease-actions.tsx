import { Pencil } from "lucide-react";
import { useNavigate } from "react-router";
import type { Lease } from "@/api/leases";
import { deleteRecord, updateRecord } from "@/api/records";
import { Button } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Dialog } from "@/components/ui/dialog";
import { LeaseForm } from "./lease-form";
import { RenewLease } from "./renew-lease";

export function LeaseActions({ lease }: { lease: Lease }) {
  const navigate = useNavigate();
  return (
    <>
      <RenewLease lease={lease} />
      <Dialog
        title="Edit lease"
        description="To end it early, change its end date."
        trigger={
          <Button variant="secondary" icon={Pencil}>
            Edit lease
          </Button>
        }
      >
        {(close) => (
          <LeaseForm
            lease={lease}
            save={(terms) =>
              updateRecord("leases", lease.id, terms).then(close)
            }
          />
        )}
      </Dialog>
      <ConfirmDelete
        name="this lease"
        consequence="Its payments leave the ledger and its receipts are lost. To keep them, change its end date instead."
        onConfirm={() =>
          deleteRecord("leases", lease.id).then(() =>
            navigate("/tenant-management"),
          )
        }
      />
    </>
  );
}
