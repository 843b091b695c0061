import { CodeForm } from "@/components/code-form";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { useAction } from "@/hooks/use-action";
import { contactText, type Contact } from "../api/contact";
import { verifyCode } from "../api/sign-in";

export function SentCode({
  contact,
  resend,
}: {
  contact: Contact;
  resend: (contact: Contact) => Promise<void>;
}) {
  const again = useAction(resend, "Sent again");
  return (
    <>
      <Notice kind="success">We sent a code to {contactText(contact)}.</Notice>
      <CodeForm verify={(code) => verifyCode(contact, code)} />
      <Button
        variant="ghost"
        className="w-full"
        disabled={again.isPending}
        onClick={() => {
          again.mutate(contact);
        }}
      >
        Send it again
      </Button>
    </>
  );
}
