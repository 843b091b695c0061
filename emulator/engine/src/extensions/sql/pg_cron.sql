-- Jobs are rows. The server runs them when the sandbox's clock passes their time.

create schema cron;
create sequence cron.jobid_seq;
create sequence cron.runid_seq;

create table cron.job (
  jobid bigint primary key default nextval('cron.jobid_seq'),
  schedule text not null,
  command text not null,
  nodename text not null default 'localhost',
  nodeport integer not null default 5432,
  database text not null default current_database(),
  username text not null default current_user,
  active boolean not null default true,
  jobname text,
  constraint jobname_username_uniq unique (jobname, username)
);

create table cron.job_run_details (
  jobid bigint,
  runid bigint primary key default nextval('cron.runid_seq'),
  job_pid integer,
  database text,
  username text,
  command text,
  status text,
  return_message text,
  start_time timestamptz,
  end_time timestamptz
);

-- The first time after the given one at which a schedule fires. It refuses a bad schedule.
create function cron._next_run(schedule text, after timestamptz) returns timestamptz
  language c strict immutable as 'cron_next_run';

create function cron._add(job_name text, schedule text, command text, owner text, active boolean)
returns bigint language plpgsql security definer set search_path = '' as $$
declare
  id bigint;
begin
  if schedule is null or command is null then
    raise internal_error using message =
      case when schedule is null then 'schedule' else 'command' end || ' can not be NULL';
  end if;
  perform cron._next_run(schedule, now());
  insert into cron.job as job (jobname, schedule, command, username, active)
  values (job_name, _add.schedule, _add.command, owner, _add.active)
  on conflict on constraint jobname_username_uniq
    do update set schedule = excluded.schedule, command = excluded.command
  returning job.jobid into id;
  return id;
end
$$;

create function cron.schedule(schedule text, command text) returns bigint language sql as $$
  select cron._add(null, schedule, command, current_user, true)
$$;

create function cron.schedule(job_name text, schedule text, command text)
returns bigint language sql as $$
  select cron._add(job_name, schedule, command, current_user, true)
$$;

-- There is one database.
create function cron.schedule_in_database(
  job_name text,
  schedule text,
  command text,
  database text,
  username text default null,
  active boolean default true
) returns bigint language plpgsql as $$
begin
  if database <> current_database() then
    raise invalid_catalog_name using message = format('database "%s" does not exist', database);
  end if;
  return cron._add(job_name, schedule, command, coalesce(username, current_user), active);
end
$$;

create function cron.alter_job(
  job_id bigint,
  schedule text default null,
  command text default null,
  database text default null,
  username text default null,
  active boolean default null
) returns void language plpgsql security definer set search_path = '' as $$
begin
  perform cron._next_run(schedule, now());
  update cron.job as job
  set schedule = coalesce(alter_job.schedule, job.schedule),
      command = coalesce(alter_job.command, job.command),
      database = coalesce(alter_job.database, job.database),
      username = coalesce(alter_job.username, job.username),
      active = coalesce(alter_job.active, job.active)
  where job.jobid = job_id;
  if not found then
    raise internal_error using message = format('Job %s does not exist or you don''t own it', job_id);
  end if;
end
$$;

create function cron.unschedule(job_id bigint) returns boolean
language plpgsql strict security definer set search_path = '' as $$
begin
  delete from cron.job where jobid = job_id;
  if not found then
    raise internal_error using message = format('could not find valid entry for job %s', job_id);
  end if;
  return true;
end
$$;

create function cron.unschedule(job_name text) returns boolean
language plpgsql strict security definer set search_path = '' as $$
begin
  delete from cron.job where jobname = job_name;
  if not found then
    raise internal_error using message = format('could not find valid entry for job %L', job_name);
  end if;
  return true;
end
$$;

grant usage on schema cron to postgres with grant option;
grant select on cron.job to postgres with grant option;
grant select, insert, update, delete, truncate, references, maintain on cron.job_run_details
  to postgres with grant option;
grant all on all sequences in schema cron to postgres with grant option;
grant all on all functions in schema cron to postgres with grant option;
