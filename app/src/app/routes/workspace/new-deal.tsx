import { useNavigate } from "react-router";
import { createRecord } from "@/api/records";
import { Page } from "@/components/layouts/page";
import { DealForm } from "@/features/deals/components/deal-form";

export default function NewDeal() {
  const navigate = useNavigate();
  return (
    <Page title="New deal" back={{ to: "/deal-management", label: "Pipeline" }}>
      <div className="card max-w-3xl p-6">
        <DealForm
          save={(deal, attempt) =>
            createRecord("deals", deal, attempt).then(() =>
              navigate("/deal-management"),
            )
          }
        />
      </div>
    </Page>
  );
}
