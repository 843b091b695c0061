-- In `homes`, each user has the folder that is named after their address.
create policy own_folder on storage.objects to authenticated
  using (bucket_id = 'homes' and (storage.foldername(name))[1] = auth.email());

-- Users may add to `photos`, and may never see what is there.
create policy drop_box on storage.objects for insert to authenticated
  with check (bucket_id = 'photos');
