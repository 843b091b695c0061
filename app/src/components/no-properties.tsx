import { Building2, Plus } from "lucide-react";
import { useRole } from "@/api/profile";
import { ButtonLink } from "./ui/button";
import { Empty } from "./ui/empty";

export function NoProperties() {
  if (useRole() === "manager") {
    return (
      <Empty icon={Building2} title="No properties assigned yet">
        Give an owner the email that you signed up with, and they can assign you
        theirs.
      </Empty>
    );
  }
  return (
    <Empty
      icon={Building2}
      title="No properties yet"
      action={
        <ButtonLink to="/upload-property" icon={Plus}>
          Add your first property
        </ButtonLink>
      }
    >
      Add one by hand, or import a spreadsheet.
    </Empty>
  );
}
