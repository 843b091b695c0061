import { ImagePlus } from "lucide-react";
import * as z from "zod";
import { FileField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { PropertyPhoto } from "@/components/property-card";
import { Button } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Dialog } from "@/components/ui/dialog";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import * as field from "@/lib/fields";
import { IMAGE_TYPES } from "@/lib/storage";
import { addPhotos, deletePhoto, usePhotos } from "../api/photos";

const schema = z.object({ photos: field.someFiles });

function AddPhotos({ propertyId }: { propertyId: string }) {
  return (
    <Dialog
      title="Add photos"
      trigger={
        <Button variant="secondary" size="small" icon={ImagePlus}>
          Add photos
        </Button>
      }
    >
      {(close) => (
        <Form
          schema={schema}
          defaults={{ photos: null }}
          submitLabel="Upload"
          onSubmit={({ photos }, attempt) =>
            addPhotos(propertyId, photos, attempt)
          }
          onDone={close}
        >
          <FileField
            name="photos"
            label="Photos"
            accept={IMAGE_TYPES}
            multiple
            hint="JPEG, PNG or WebP, up to 10 MB each."
          />
        </Form>
      )}
    </Dialog>
  );
}

export function PhotosPanel({
  propertyId,
  editable,
}: {
  propertyId: string;
  editable: boolean;
}) {
  return (
    <Panel
      title="Photos"
      action={editable && <AddPhotos propertyId={propertyId} />}
    >
      <Loaded queries={{ photos: usePhotos(propertyId) }}>
        {({ photos }) =>
          photos.length === 0 ? (
            <p className="text-sm text-muted">No photos yet.</p>
          ) : (
            <ul className="grid grid-cols-2 gap-3">
              {photos.map((photo, index) => (
                <li
                  key={photo.id}
                  className="relative overflow-hidden rounded-xl"
                >
                  <PropertyPhoto
                    path={photo.path}
                    alt={`Photo ${String(index + 1)}`}
                  />
                  {editable && (
                    <div className="absolute top-2 right-2 flex rounded-lg bg-canvas/90">
                      <ConfirmDelete
                        name={`photo ${String(index + 1)}`}
                        onConfirm={() => deletePhoto(photo)}
                      />
                    </div>
                  )}
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Panel>
  );
}
