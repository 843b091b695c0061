import { useState, type ChangeEvent, type ReactNode } from "react";
import { Loaded } from "../../components/Loaded";
import { Pager } from "../../components/Pager";
import { Problem } from "../../components/Problem";
import { ListItem, Screen, Search } from "../../components/Screen";
import { Table } from "../../components/Table";
import { linkTo, useAddress } from "../../lib/address";
import { counted, formatBytes, formatTime } from "../../lib/format";
import { useChange, useRead } from "../../lib/queries";
import {
  listBuckets,
  listFiles,
  upload,
  type Bucket,
  type StoredFile,
} from "./api";
import { FilePreview } from "./FilePreview";

export function StorageScreen(): ReactNode {
  const buckets = useRead(["buckets"], listBuckets);
  const chosen = useAddress().get("bucket");
  const current =
    buckets.data?.find(({ id }) => id === chosen) ?? buckets.data?.[0];
  const list = buckets.data?.map((bucket) => (
    <ListItem
      key={bucket.id}
      href={linkTo({ bucket: bucket.id })}
      current={bucket === current}
      title={bucket.id}
    >
      {counted(bucket.files, "file")}
    </ListItem>
  ));
  return (
    <Screen title="Storage" list={current && list}>
      <Loaded
        query={buckets}
        empty="No buckets yet. Declare one in config.toml or in a migration."
      >
        {() => current && <BucketView key={current.id} bucket={current} />}
      </Loaded>
    </Screen>
  );
}

function BucketView({ bucket }: { bucket: Bucket }): ReactNode {
  const [{ search, page }, setView] = useState({ search: "", page: 0 });
  const [opened, setOpened] = useState<StoredFile>();
  const files = useRead(["files", bucket.id, search, page], (backend) =>
    listFiles(backend, bucket.id, search, page),
  );
  const add = useChange((backend, file: File) =>
    upload(backend, bucket.id, file),
  );
  const choose = ({ target }: ChangeEvent<HTMLInputElement>): void => {
    if (target.files?.[0]) add.mutate(target.files[0]);
    target.value = "";
  };
  return (
    <>
      <div className="toolbar">
        <h2>{bucket.id}</h2>
        <span className="badge">{bucket.public ? "public" : "private"}</span>
        <span className="push" />
        <Search
          label="Find a file"
          value={search}
          onChange={(search) => setView({ search, page: 0 })}
        />
        <label className="button primary">
          Upload
          <input className="unseen" type="file" onChange={choose} />
        </label>
      </div>
      <Problem error={add.error} />
      <Loaded query={files}>
        {(files) => (
          <>
            <Table headings={["Name", "Type", "Size", "Changed"]}>
              {files.map((file) => (
                <tr key={file.name}>
                  <td className="wrap">
                    <button className="link" onClick={() => setOpened(file)}>
                      {file.name}
                    </button>
                  </td>
                  <td>{file.type}</td>
                  <td>{file.size !== null && formatBytes(file.size)}</td>
                  <td>{formatTime(file.updated_at)}</td>
                </tr>
              ))}
            </Table>
            <Pager
              page={page}
              total={files[0]?.total ?? 0}
              onChange={(page) => setView({ search, page })}
            />
          </>
        )}
      </Loaded>
      {opened && (
        <FilePreview file={opened} onClose={() => setOpened(undefined)} />
      )}
    </>
  );
}
