import { CardPage } from "@/components/layouts/page";
import { Button } from "@/components/ui/button";

export function RenderError() {
  return (
    <main>
      <CardPage
        title="Unexpected Application Error!"
        description="This page could not be shown. What you have saved is safe."
      >
        <Button
          onClick={() => {
            window.location.reload();
          }}
        >
          Reload the page
        </Button>
      </CardPage>
    </main>
  );
}
