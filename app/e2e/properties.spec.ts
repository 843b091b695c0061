import { expect, photo, test } from "./fixtures";
import { button, field, link, panel, row, stat, title } from "./locators";
import { expectImageLoaded, remove, submit } from "./steps";

const csv = (text: string) => ({
  name: "flats.csv",
  mimeType: "text/csv",
  buffer: Buffer.from(text),
});

test("a property is added, given a photo, listed and deleted", async ({
  page,
  enter,
  sandbox,
}) => {
  await enter(await sandbox.createUser(), "/properties");
  await link(page, "Add your first property").click();
  await submit(
    page,
    {
      Name: "Kaveri Nest",
      City: "Mysuru",
      "Purchase price": "85 lakh",
      "Stamp duty and registration": "₹5,00,000",
    },
    "Save property",
  );
  await expect(stat(page, "Total cost")).toHaveText("₹90 L");

  await button(page, "Add photos").click();
  await field(page.getByRole("dialog"), "Photos").setInputFiles([photo, photo]);
  await button(page, "Upload").click();
  await remove(page, "Delete photo 2");
  await expect(panel(page, "Photos").getByRole("img")).toHaveCount(1);

  await button(page, "Edit").click();
  await submit(page, { Listing: "For rent" }, "Save property");
  await expect(page.getByText("A public listing needs a price.")).toBeVisible();
  await submit(page, { "Asking price": "32,000" }, "Save property");
  await link(page, "View listing").click();
  await expect(page.getByText("₹32,000 /month")).toBeVisible();
  await expectImageLoaded(page.getByRole("img", { name: "photo 1" }));

  const served = await page.request.get(
    await page.getByRole("img", { name: "photo 1" }).getAttribute("src"),
  );
  expect(served.headers()["cache-control"]).toContain("max-age=3600");

  await page.goBack();
  await button(page, "Delete Kaveri Nest").click();
  await button(page, "Cancel").click();
  await remove(page, "Delete Kaveri Nest");
  await expect(page.getByText("No properties yet")).toBeVisible();
  expect(
    await sandbox.sql(
      "select name from storage.objects where bucket_id = 'property-photos' and name not like 'samples/%'",
    ),
  ).toEqual([]);
});

test("the demo's 24 properties are filtered by status, city and words", async ({
  page,
  enter,
  sandbox,
}) => {
  await sandbox.sql(
    "update properties set city = 'BANGALORE' where locality = 'Hebbal'",
  );
  await enter("owner", "/properties");
  const names = page
    .getByRole("list", { name: "Properties" })
    .getByRole("heading");
  await expect(names).toHaveCount(24);
  await button(page, "Vacant").click();
  await expect(names).toHaveCount(3);
  await field(page, "City").selectOption("Bengaluru");
  await field(page, "Search properties").fill("hebbal");
  await expect(names).toHaveText(["Skyline Vista 14F"]);
});

test("a CSV file as Excel saves it is previewed, with errors by row, then imported", async ({
  page,
  enter,
  landlord,
  sandbox,
}) => {
  await enter(landlord, "/upload-property");
  await button(page, "Import CSV").click();
  await field(page, "CSV file").setInputFiles(
    csv(
      "\uFEFFMy properties;;;;\r\nName;Type;City;Purchase date;Purchase price\r\nRose Villa;Bungalow;Nashik;03/04/2021;₹12,34,567\r\nBad Date;Flat;Pune;31/02/2021;1\r\nTest Flat;Flat;Pune;;\r\n",
    ),
  );
  await expect(row(page, "Rose Villa")).toContainText("3 Apr 2021₹12,34,567");
  await expect(page.getByRole("alert").getByRole("listitem")).toHaveText([
    /^Row 4: Purchase date "31\/02\/2021"/,
    /^Row 5: .* already/,
  ]);
  await button(page, "Import 1 property").click();
  await expect(link(page, "Rose Villa")).toBeVisible();
  expect(
    await sandbox.sql(
      "select purchased_on::text, purchase_price::text from properties where name = 'Rose Villa'",
    ),
  ).toEqual([{ purchased_on: "2021-04-03", purchase_price: "1234567.00" }]);
});

test("an import says what room the plan has, and waits for a larger one", async ({
  page,
  enter,
  landlord,
  sandbox,
}) => {
  const owned = () =>
    sandbox.sql("select id from properties where owner_id = $1", [landlord.id]);
  await enter(landlord, "/upload-property");
  await button(page, "Import CSV").click();
  await expect(
    page.getByText("holds up to 5 properties, and has room for 4 more."),
  ).toBeVisible();
  const file = csv("Name,City\nA,Goa\nB,Goa\nC,Goa\nD,Goa\nE,Goa");
  await field(page, "CSV file").setInputFiles(file);
  await expect(page.getByRole("alert")).toContainText(
    "This file has 5 properties.",
  );
  await expect(button(page, "Import 5 properties")).toBeDisabled();

  await link(page, "choose a larger plan").click();
  await button(page, "Choose Growth").click();
  await expect(title(page)).toHaveText("Dashboard");
  await page.goto("/upload-property");
  await button(page, "Import CSV").click();
  await field(page, "CSV file").setInputFiles(file);
  await button(page, "Import 5 properties").click();
  await expect(title(page)).toHaveText("Properties");
  expect(await owned()).toHaveLength(6);
});

test("a manager sees a property only while it is assigned, and cannot edit it", async ({
  page,
  enter,
  enterElsewhere,
  landlord,
}) => {
  const path = `/properties/${landlord.propertyId}`;
  await enter(landlord, path);
  await submit(page, { "Manager's email": "tenant@example.com" }, "Assign");
  await expect(page.getByRole("alert")).toHaveText(
    "No Property Manager account uses that email.",
  );
  await submit(page, { "Manager's email": "manager@example.com" }, "Assign");
  await expect(panel(page, "Manager")).toContainText("Lakshmi Iyer");

  const manager = await enterElsewhere("manager", path);
  await expect(title(manager)).toHaveText("Test Flat");
  await expect(button(manager, "Edit")).toBeHidden();
  await remove(page, "Remove the manager");
  await manager.reload();
  await expect(manager.getByText("Property not found")).toBeVisible();
});
