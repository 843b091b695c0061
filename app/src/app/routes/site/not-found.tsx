import { CardPage } from "@/components/layouts/page";
import { ButtonLink } from "@/components/ui/button";

export default function NotFound() {
  return (
    <CardPage
      title="Page not found"
      description="404: there is nothing at this address."
    >
      <ButtonLink to="/">Return to Home</ButtonLink>
    </CardPage>
  );
}
