//! What names say about what they name. No experiment can tell a public post from a private note
//! when one policy opens both, so the words decide. Each list is in the singular.

/// Words, separated by spaces. An entry with `_` matches those words in a row.
#[derive(Clone, Copy)]
pub struct Words(pub &'static str);

/// The words of a name or a sentence, in lower case and in the singular.
pub fn split(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lower {
            spaced.push(' ');
        }
        follows_lower = letter.is_lowercase();
        spaced.extend(letter.to_lowercase());
    }
    let words = spaced.split(|it: char| !it.is_alphanumeric());
    words.filter(|it| !it.is_empty()).map(singular).collect()
}

fn singular(word: &str) -> String {
    let ends = |endings: &[&str]| endings.iter().any(|it| word.ends_with(it));
    match word.len() {
        5.. if ends(&["ies"]) && !ends(&["movies"]) => format!("{}y", &word[..word.len() - 3]),
        5.. if ends(&["sses", "xes", "ches", "shes", "statuses"]) => word[..word.len() - 2].into(),
        4.. if ends(&["s"]) && !ends(&["ss", "us", "is"]) => word[..word.len() - 1].into(),
        _ => word.into(),
    }
}

impl Words {
    /// Whether the name has one of them.
    pub fn any_in(self, name: &str) -> bool {
        let name = format!("_{}_", split(name).join("_"));
        self.0.split_whitespace().any(|entry| {
            let mut places = name.match_indices(entry);
            places.any(|(at, _)| {
                name[..at].ends_with('_') && name[at + entry.len()..].starts_with('_')
            })
        })
    }

    /// Whether the name ends in one of them, which in English is the thing that it names.
    pub fn end(self, name: &str) -> bool {
        let name = format!("_{}", split(name).join("_"));
        let ends_in = |entry| {
            name.strip_suffix(entry)
                .is_some_and(|it: &str| it.ends_with('_'))
        };
        self.0.split_whitespace().any(ends_in)
    }

    /// Whether the name is one of them, and no more.
    pub fn contain(self, name: &str) -> bool {
        self.rank(name).is_some()
    }

    /// The place of the name in the list.
    pub fn rank(self, name: &str) -> Option<usize> {
        let name = split(name).join("_");
        self.0.split_whitespace().position(|entry| entry == name)
    }
}

// Tables, views and buckets.

/// A row for each person.
pub const PEOPLE: Words = Words(
    "user profile member customer client employee staff patient student teacher person people
     driver candidate guest player author sale agent perfil perfis usuario",
);
/// A row that makes its user one of those who run the whole app.
pub const STAFF: Words = Words("admin administrator staff employee moderator operator superadmin");
pub const TENANTS: Words = Words(
    "team org organization organisation workspace tenant company account household family clinic
     firm agency business empresa",
);
/// Fixed lists that rows point at.
pub const LOOKUPS: Words = Words(
    "role permission plan tier type status category level currency country language tag feature",
);
/// What is made to be shown.
pub const SHOWN: Words = Words(
    "profile post article comment review rating like vote upvote reaction follow follower product
     listing tag category event page story recipe course faq testimonial announcement new blog
     catalog catalogue menu menu_item plan price template badge achievement leaderboard score
     ranking thread topic reply question answer poll option tweet video podcast episode track album
     artist author book movie game venue restaurant shop store vendor seller brand job directory
     package version release avatar logo banner cover thumbnail gallery asset image photo picture
     media icon public community forum guide showcase portfolio_item storefront service variant posting vacancy opening career
     workshop",
);
pub const PICTURES: Words = Words("image photo picture media video asset");
/// What is kept from strangers.
pub const KEPT: Words = Words(
    "private secret confidential internal personal message dm chat conversation inbox note journal
     diary todo task order invoice payment payout refund transaction transfer wallet balance ledger
     billing subscription purchase cart receipt expense budget income salary payroll payslip tax
     bank statement document doc contract attachment file upload import export backup record medical health
     patient prescription diagnosis lab visit claim appointment booking reservation ticket lead
     customer client contact address notification preference user_setting session token key
     credential password invitation invite audit log history draft application applicant resume cv
     submission grade timesheet employee kyc passport identity verification subscriber waitlist
     enquiry inquiry deal quote lease reminder device account project report scan evidence loan
     bill credit usage webhook integration vault mood workout habit shipment card case memo pay compensation
     allergy medication symptom therapy vital attendance waiver agreement xray alert inventory bookmark wishlist
     location checkin signature consent policy_holder statement reimbursement saving portfolio_holding
     pedido pagamento pago mensagem mensaje cliente factura fatura documento",
);
/// Those of [`KEPT`] that may as well be the app's own downloads.
pub const VAGUE: Words = Words("file upload attachment doc document");
/// Those of [`KEPT`] that are public where a policy says so in as many words.
pub const PUBLISHABLE: Words = Words(
    "project report file document doc attachment upload record card case history location inventory
     alert deal quote submission bookmark wishlist checkin workout note journal",
);
/// Makes anything private, as in `medical_images`.
pub const INTIMATE: Words =
    Words("medical patient kyc passport payroll personal billing direct dm");
/// What strangers are meant to send in.
pub const SENT_IN: Words = Words(
    "contact feedback lead enquiry inquiry waitlist waiting subscriber newsletter signup submission
     response request application applicant registration rsvp booking reservation appointment order
     report flag ticket survey form interest offer bid quote donation pledge visit view click
     impression analytic analytics_event telemetry tracking metric error guestbook suggestion
     review rating testimonial vote referral",
);
/// What only an outsider would send.
pub const ASKINGS: Words =
    Words("request application enquiry inquiry feedback response flag view visit");
/// What records that something happened.
pub const LOGS: Words = Words("log audit history activity event attempt notification");
pub const MEMBERSHIPS: Words = Words(
    "member membership participant collaborator user role enrollment enrolment assignment staff",
);
pub const WRITINGS: Words = Words("message comment post reply review");
pub const REACTIONS: Words = Words("like reaction answer question");
pub const INVITATIONS: Words = Words("invitation invite share link token");
/// What a payment to someone leaves on their side.
pub const DEALINGS: Words = Words("transaction transfer ledger payment tip gift");
/// Ties that one side may make alone.
pub const FOLLOWINGS: Words = Words("follow follower following block");

/// Records that are nobody's in particular, and still not for strangers.
pub const RECORDS: Words = Words(
    "audit_log audit log payment payout invoice order transaction payroll salary secret credential
     patient lead subscriber customer employee submission contact_message application
     webhook_event stripe_event api_key queue outbox",
);
/// People and places whose address and phone are an advertisement.
pub const BUSINESSES: Words = Words(
    "vendor seller shop store business company agent agency provider doctor restaurant venue public
     office support",
);
/// What only the app's makers may list.
pub const WARES: Words = Words(
    "product plan price coupon discount promotion setting config flag role announcement banner faq currency queue outbox",
);
/// What a user has paid for.
pub const PURCHASES: Words = Words("subscription entitlement license billing");
/// What all may edit.
pub const COMMONS: Words = Words("wiki collaborative");
/// A row that gives more than a place in a public group.
pub const GRANTS: Words = Words(
    "purchase subscription entitlement license payment admin owner moderator editor collaborator
     manager staff share permission access grant role",
);

// Columns and parameters.

pub const USER_COLUMNS: Words = Words(
    "user_id owner_id owner author_id creator_id created_by sender_id recipient_id receiver_id
     uploaded_by auth_id auth_user_id profile_id uid",
);
/// Says who is meant, in a parameter's name.
pub const USER_PARAMETERS: Words = Words(
    "user uid owner author member profile sender recipient receiver target who caller actor person",
);
pub const AUTHORS: Words = Words("sender author from requester reviewer follower");
pub const SENDERS: Words = Words("sender from");
pub const RECIPIENTS: Words = Words("recipient receiver to");
pub const SEARCHES: Words = Words("search query term keyword q pattern prefix filter");
/// Says nothing, in a parameter's name.
pub const FILLERS: Words = Words("p v i in input arg param the target new check id ids uuid");
pub const SECRETS: Words = Words(
    "token secret password passwd passcode pin otp api_key apikey private_key access_key secret_key
     license_key key_hash password_hash credential invite_code invitation_code join_code door_code access_code
     recovery_code backup_code verification_code reset_code ssn social_security_number tax_id iban
     account_number bank_account routing_number card_number cvv passport_number national_id aadhaar
     cpf salary diagnosis private_note internal_note admin_note",
);
/// Knowing one is the permission, so a stranger is not given the owner's.
pub const CAPABILITIES: Words =
    Words("token secret code key password hash nonce share link pin otp");
pub const PERSONAL: Words = Words(
    "email email_address phone phone_number mobile telephone whatsapp address street birth_date
     date_of_birth dob birthday birthdate ip stripe_customer_id telefone telefono",
);
/// What a public face is made of.
pub const FACES: Words =
    Words("name username handle slug title avatar avatar_url logo logo_url bio");
/// What only a page for strangers has.
pub const SHOP_WINDOWS: Words = Words("bio about tagline headline website website_url cover_url");
pub const HANDLES: Words = Words("slug username handle domain subdomain");
pub const MONEY: Words = Words(
    "amount balance total salary price cost cent credit revenue income fee pay wage budget spent",
);
/// Money that someone has or owes, unlike a price.
pub const HOLDINGS: Words = Words("amount amount_cent balance total total_cent revenue income");
pub const COUNTERS: Words = Words(
    "count counter view like vote upvote download click hit play usage
 stock quantity available remaining rating score number",
);
/// Moments that any use of a row moves on.
pub const TOUCHES: Words =
    Words("updated modified last seen viewed accessed synced refreshed activity");
pub const ENDS: Words = Words("end until to expire expiry expiration due deadline close out fim");
/// A user's rank.
pub const RANKS: Words = Words("role admin superuser staff moderator permission access_level");
/// What a user pays or waits for.
pub const ENTITLEMENTS: Words =
    Words("credit balance premium pro plan tier subscription verified approved");

// States of a row, as columns or their values.

pub const PUBLISHED: Words = Words(
    "public published publish visible visibility listed shared share sharing featured live everyone
     discoverable publicado publico",
);
/// Marks the rows that come with the app.
pub const STOCK: Words = Words("system global template builtin preview demo");
pub const PRIVACY: Words = Words("private public privacy visibility secret");
pub const UNPUBLISHED: Words = Words("private draft hidden secret confidential internal unlisted");
/// An audience that a stranger is part of.
pub const EVERYONE: Words = Words(
    "public all anyone everyone world link unlisted open authenticated registered user community other
     global",
);
/// Those whom a row is shown to, when that is not everyone.
pub const CIRCLES: Words = Words(
    "private draft hidden secret confidential internal team member org organization workspace
     friend follower",
);
/// States that say whether a row still counts, and not who may see it.
pub const LIFECYCLE: Words = Words("deleted archived removed expire expired expiry revoked");
/// On offer to whoever comes.
pub const OFFERED: Words = Words("open available active approved");
/// A column that does nothing but say who may see its row.
pub const PRIVACY_FLAGS: Words =
    Words("public is_public private is_private published is_published draft is_draft");
pub const IN_FORCE: Words = Words("active accepted approved enabled confirmed ativo");
/// A membership that is over.
pub const LAPSED: Words =
    Words("removed revoked left suspended banned inactive disabled deactivated deleted");
/// One that has yet to begin.
pub const AWAITED: Words = Words("pending invited requested");
/// Ranks in a team, the highest first.
pub const HIGH_RANKS: Words = Words("owner admin administrator manager instructor");
/// Ranks in a team or app, the lowest first.
pub const LOW_RANKS: Words =
    Words("guest viewer reader read readonly read_only view member user student customer basic");
pub const PAID: Words = Words("pro premium enterprise business paid plus");
pub const ADMIN_RANKS: Words = Words("admin administrator superadmin superuser staff moderator");

// The names of policies and functions.

/// It says that only the owner may, or only those who run the app.
pub const FOR_FEW: Words = Words("own their owner self admin service system proprio propria seus");
/// It says that only those in a team may.
pub const FOR_MEMBERS: Words = Words("member staff participant team org organization tenant");
/// It hands out on purpose what its tables keep.
pub const PUBLISHING: Words = Words(
    "public published shared leaderboard ranking directory catalog catalogue listing showcase",
);
/// It says that all may.
pub const FOR_ALL: Words = Words(
    "public publicly anyone anybody everyone everybody anon anonymous visitor guest world all_user
     authenticated signed logged todo qualquer publico autenticado",
);
/// It sums rows up.
pub const FIGURES: Words = Words(
    "count headcount total sum stat statistic summary usage metric dashboard report overview analytic revenue
     balance",
);
/// It works out again what the rows already say.
pub const UPKEEP: Words = Words(
    "cron recalculate recalc recompute calculate compute refresh sync cleanup clean expire expired stat",
);
