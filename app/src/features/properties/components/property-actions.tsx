import { Pencil } from "lucide-react";
import { useNavigate } from "react-router";
import type { Property } from "@/api/properties";
import { editRecord } from "@/api/records";
import { Button, ButtonLink } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Dialog } from "@/components/ui/dialog";
import { deleteProperty } from "../api/properties";
import { PropertyForm } from "./property-form";

export function PropertyActions({ property }: { property: Property }) {
  const navigate = useNavigate();
  return (
    <>
      {property.listed_for && (
        <ButtonLink to={`/property-details/${property.id}`} variant="secondary">
          View listing
        </ButtonLink>
      )}
      <Dialog
        title="Edit property"
        trigger={<Button icon={Pencil}>Edit</Button>}
      >
        {(close) => (
          <PropertyForm
            property={property}
            save={(values, attempt) =>
              editRecord("properties", property.id, values, attempt).then(close)
            }
          />
        )}
      </Dialog>
      <ConfirmDelete
        name={property.name}
        consequence="Its photos, leases, payments, ledger, repairs and duties go with it. Its documents are kept."
        onConfirm={() =>
          deleteProperty(property.id).then(() => navigate("/properties"))
        }
      />
    </>
  );
}
