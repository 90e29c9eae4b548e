-- The platform's own tables, as they were before Millrace came.
create table provinces (code varchar(2) primary key, name varchar(100) not null, updated_at datetime);
create table wards (
  code varchar(5) primary key,
  name varchar(100) not null,
  province_code varchar(2) not null references provinces (code),
  updated_at datetime
);
create table accommodation_types (code varchar(10) primary key, name varchar(100) not null);
create table document_types (code varchar(10) primary key, name varchar(100) not null);
create table urgency_levels (code varchar(10) primary key, name varchar(100) not null);
create table education_levels (code varchar(10) primary key, name varchar(100) not null);
create table marital_statuses (code varchar(10) primary key, name varchar(100) not null);
create table blood_groups (code varchar(10) primary key, name varchar(100) not null);

create table accommodations (
  id integer primary key autoincrement,
  licence_number varchar(20) not null unique,
  name varchar(100) not null,
  type_code varchar(10),
  ward_code varchar(5),
  room_count integer,
  licensed_on date,
  updated_at datetime
);

create table incoming_documents (number varchar(30) primary key, subject varchar(200), sent_at datetime);

create table endpoint_mappings (id integer primary key, endpoint_path text, table_name text, status integer);
insert into endpoint_mappings (endpoint_path, table_name, status) values
  ('/catalogues/wards', 'wards', 1),
  ('/catalogues/provinces', 'provinces', 1),
  ('/catalogues/accommodation-types', 'accommodation_types', 1),
  ('/catalogues/document-types', 'document_types', 1),
  ('/catalogues/urgency-levels', 'urgency_levels', 1),
  ('/catalogues/education-levels', 'education_levels', 1),
  ('/catalogues/marital-statuses', 'marital_statuses', 1),
  ('/catalogues/blood-groups', 'blood_groups', 1),
  ('/tourism/accommodations', 'accommodations', 1),
  ('/exchange/inbox', 'incoming_documents', 1);

create table job_schedule (
  id integer primary key,
  cron_expression text,
  sequence_name text,
  status char(1),
  last_run datetime
);
insert into job_schedule (cron_expression, sequence_name, status) values
  ('0 0 2 * * ?', 'SyncCatalogues', '1'),
  ('0 0/5 * * * ?', 'SyncAccommodation', '1'),
  ('0 * * * * ?', 'ReceiveDocuments', '1');
