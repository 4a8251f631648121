use std::io::Write as _;
use std::time::Duration;

use super::retention::GRACE;
use super::schema::Sharing;
use super::*;
use crate::api::digest;

const ROOMY: Quota =
    Quota { unfinished_jobs: 1000, bytes: 1 << 30, program_bytes: 1 << 20, inflated_bytes: 1 << 20, reserve_bytes: 0 };
const FOR_EVER: Retention = Retention { age: Duration::MAX, jobs: u64::MAX };

fn db(quota: Quota) -> Db {
    Db { connection: schema::open(None, schema::MIGRATIONS, Sharing::None).unwrap(), quota, disk: None }
}

fn chunk(whole: &[u8], range: std::ops::Range<usize>) -> Chunk {
    Chunk { digest: digest(whole), size: whole.len() as u64, start: range.start as u64, data: whole[range].to_vec() }
}

fn new_job(owner: &str, id: &str, file: &[u8]) -> NewJob {
    let inline = vec![chunk(file, 0..file.len())];
    let program =
        NewProgram { digest: digest(file), data: vec![1], search: String::new(), blobs: vec![digest(file)], inline };
    NewJob {
        id: id.into(),
        owner: owner.into(),
        request_id: None,
        program,
        priority: 0,
        labels: Default::default(),
        search: String::new(),
        spec: Vec::new(),
        events: Batch { count: 1, data: vec![0] },
        run: None,
    }
}

fn finished_job(db: &Db, owner: &str, id: &str, file: &[u8]) -> Job {
    let Ok(Inserted::New(job)) = db.insert_job(&new_job(owner, id, file)) else { panic!("{id} was refused") };
    db.finish_job(job.number, 1, b"summary", b"first").unwrap()
}

fn sweep(db: &Db, retention: Retention, later: i64) {
    while db.sweep(retention, now() + later).unwrap() {}
}

fn ids(db: &Db, owner: &str) -> Vec<String> {
    db.list_jobs(owner, &Filter::default(), i64::MAX, 100).unwrap().into_iter().map(|job| job.id).collect()
}

#[test]
fn a_finished_job_takes_no_second_verdict_and_no_more_events() {
    let db = db(ROOMY);
    let job = finished_job(&db, "", "a", b"x");
    db.finish_job(job.number, 2, b"other", b"second").unwrap();
    db.append(job.number, &Batch { count: 1, data: vec![0] }).unwrap();
    assert_eq!(db.outcome(job.number).unwrap().unwrap(), b"first");
    assert_eq!(db.job("", "a").unwrap().events, 1);
}

/// Returns how much is stored, or `None` if the upload was dropped.
async fn upload(store: &Store, chunk: Chunk) -> Option<u64> {
    let digest = chunk.digest.clone();
    match store.write(move |db| db.add_chunk("", &chunk)).await.unwrap() {
        Upload::Received(size) => Some(size),
        Upload::Unchecked(size) => store.check_upload("", &digest, size).await.unwrap().then_some(size),
        Upload::WrongSize => None,
    }
}

#[tokio::test]
async fn an_upload_resumes_from_repeated_overlapping_and_early_chunks() {
    let (store, whole) = (Store::open(None, ROOMY).unwrap(), b"0123456789");
    let is_stored = async |owner| store.write(move |db| db.claim_blob(owner, &digest(whole))).await.unwrap();
    for (range, received) in [(0..4, 4), (0..4, 4), (0..2, 4), (8..10, 4), (2..7, 7), (7..10, 10), (0..4, 10)] {
        assert_eq!(upload(&store, chunk(whole, range)).await, Some(received));
        assert_eq!(is_stored("").await, received == 10);
    }
    assert_eq!(store.blobs("", &[digest(whole)]).await.unwrap(), [whole]);
    assert!(!is_stored("other").await);
}

#[tokio::test]
async fn an_upload_with_the_wrong_digest_is_dropped() {
    let store = Store::open(None, ROOMY).unwrap();
    assert_eq!(upload(&store, Chunk { data: b"evil".to_vec(), ..chunk(b"good", 0..4) }).await, None);
    assert_eq!(store.read(Db::size).await.unwrap(), 0);
    assert_eq!(upload(&store, chunk(b"good", 0..4)).await, Some(4));
    assert_eq!(upload(&store, chunk(b"", 0..0)).await, Some(0));
    assert_eq!(store.blobs("", &[digest(b""), digest(b"good")]).await.unwrap(), [&b""[..], b"good"]);
}

#[tokio::test]
async fn an_uploaded_jar_is_measured_across_its_chunks() {
    let mut jar = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    jar.start_file("A.class", zip::write::SimpleFileOptions::default()).unwrap();
    jar.write_all(&vec![0; 2 << 20]).unwrap();
    let (jar, store) = (jar.finish().unwrap().into_inner(), Store::open(None, ROOMY).unwrap());
    for start in (0..jar.len()).step_by(99) {
        upload(&store, chunk(&jar, start..jar.len().min(start + 99))).await.unwrap();
    }
    let job = new_job("", "a", &jar);
    assert!(matches!(store.write(move |db| db.insert_job(&job)).await, Err(Error::TooLarge(_))));
}

#[test]
fn a_jar_that_unpacks_past_the_limit_is_refused() {
    let mut jar = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    jar.start_file("A.class", zip::write::SimpleFileOptions::default()).unwrap();
    jar.write_all(&vec![0; 2 << 20]).unwrap();
    let mut jar = jar.finish().unwrap().into_inner();
    assert!(jar.len() < 1 << 20);
    assert!(matches!(db(ROOMY).insert_job(&new_job("", "a", &jar)), Err(Error::TooLarge(_))));
    // The jar tool sets this flag, which says that sizes follow the data.
    let directory = jar.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    jar[directory + 8] |= 8;
    assert!(matches!(db(ROOMY).insert_job(&new_job("", "a", &jar)), Err(Error::TooLarge(_))));
}

#[test]
fn old_jobs_go_with_their_blobs_and_unfinished_ones_stay() {
    let db = db(ROOMY);
    finished_job(&db, "", "old", b"old");
    db.insert_job(&new_job("", "queued", b"queued")).unwrap();
    let retention = Retention { age: Duration::from_secs(3600), ..FOR_EVER };
    sweep(&db, retention, 2 * GRACE);
    assert_eq!(ids(&db, ""), ["queued", "old"]);
    sweep(&db, retention, 7 * GRACE);
    assert_eq!(ids(&db, ""), ["queued"]);
    assert!(db.blob_size("", &digest(b"old")).is_err() && db.blob_size("", &digest(b"queued")).is_ok());
    db.finish_job(db.job("", "queued").unwrap().number, 1, b"", b"").unwrap();
    sweep(&db, retention, 7 * GRACE);
    assert_eq!(db.size().unwrap(), 0);
}

#[test]
fn each_owner_keeps_its_newest_jobs() {
    let db = db(ROOMY);
    for (owner, id) in [("b", "b1"), ("a", "a1"), ("a", "a2"), ("a", "a3")] {
        finished_job(&db, owner, id, b"x");
    }
    sweep(&db, Retention { jobs: 2, ..FOR_EVER }, 0);
    assert_eq!(ids(&db, "a").len(), 3, "a client has time to fetch its verdicts");
    sweep(&db, Retention { jobs: 2, ..FOR_EVER }, 2 * GRACE);
    assert_eq!((ids(&db, "a"), ids(&db, "b")), (vec!["a3".into(), "a2".into()], vec!["b1".into()]));
}

#[test]
fn a_full_quota_refuses_its_owner_alone_until_a_sweep() {
    let db = db(Quota { bytes: 10_000, ..ROOMY });
    finished_job(&db, "a", "a1", &[1; 6000]);
    finished_job(&db, "a", "a2", &[2; 3000]);
    assert!(matches!(db.insert_job(&new_job("a", "a3", &[3; 3000])), Err(Error::Full(_))));
    finished_job(&db, "b", "b1", &[3; 3000]);
    sweep(&db, FOR_EVER, 2 * GRACE);
    finished_job(&db, "a", "a3", &[3; 3000]);
    assert_eq!(ids(&db, "a"), ["a3", "a2"]);
}

#[test]
fn a_write_that_fails_leaves_nothing_and_spares_its_neighbours() {
    let db = db(ROOMY);
    let (writes, answers): (Vec<_>, Vec<_>) = [("a", 1), ("huge", 2 << 20), ("c", 3)]
        .into_iter()
        .map(|(id, size)| {
            let (answer, answered) = oneshot::channel();
            let change = move |db: &Db| db.insert_job(&new_job("", id, &vec![0; size]));
            (Box::new(PendingWrite { change, value: None, answer }) as Box<dyn super::Write>, answered)
        })
        .unzip();
    db.commit_and_answer(writes);
    let accepted: Vec<_> = answers.into_iter().map(|answer| answer.blocking_recv().unwrap().is_ok()).collect();
    assert_eq!(accepted, [true, false, true]);
    assert_eq!(ids(&db, ""), ["c", "a"]);
    assert!(db.size().unwrap() < 1000);
}

#[test]
fn migrations_apply_together_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("jobs.sqlite");
    let (first, second) = ("CREATE TABLE a (x)", "CREATE TABLE b (x)");
    let open = |migrations: &[&str]| schema::open(Some(&file), migrations, Sharing::Readers);
    open(&[first]).unwrap();
    assert!(open(&[first, second, "broken"]).is_err());
    open(&[first]).unwrap();
    open(&[first, second]).unwrap().execute("INSERT INTO b VALUES (1)", []).unwrap();
    let before = std::fs::read(&file).unwrap();
    assert!(matches!(open(&[first]), Err(Error::NewerFormat(2))));
    assert_eq!(std::fs::read(&file).unwrap(), before);
}

#[test]
fn every_migration_is_applied_and_has_a_fixture() {
    let count = |folder| std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap().count();
    assert_eq!([count("migrations"), count("tests/fixtures/data")], [schema::MIGRATIONS.len(); 2]);
}

fn run_with_a_job(db: &Db, id: &str) -> Run {
    let NewJob { program, owner, .. } = new_job("", id, id.as_bytes());
    let run = NewRun { id: id.into(), owner, request_id: None, program, spec: Vec::new(), summary: Vec::new() };
    let run = db.insert_run(&run).unwrap();
    for attempt in ["first", "last"] {
        let job = NewJob { run: Some(run.number), ..new_job("", &format!("{id} {attempt}"), id.as_bytes()) };
        let Ok(Inserted::New(job)) = db.insert_job(&job) else { panic!("{attempt} was refused") };
        db.finish_job(job.number, 1, b"", attempt.as_bytes()).unwrap();
        db.set_answer(run.number, 0, job.number, "A.f").unwrap();
    }
    run
}

#[test]
fn a_run_keeps_its_latest_answers_and_is_forgotten_whole() {
    let db = db(ROOMY);
    let (done, going) = (run_with_a_job(&db, "done"), run_with_a_job(&db, "going"));
    db.finish_run(done.number).unwrap();
    assert_eq!(ids(&db, ""), ["going last", "going first", "done last"]);
    assert_eq!(db.answers(done.number, 0, Some(1), "a.f", 9).unwrap()[0].2, b"last");
    sweep(&db, Retention { jobs: 1, ..FOR_EVER }, 2 * GRACE);
    assert_eq!(ids(&db, ""), ["going last", "going first"]);
    db.finish_run(going.number).unwrap();
    sweep(&db, Retention { age: Duration::ZERO, ..FOR_EVER }, 2 * GRACE);
    assert_eq!(db.size().unwrap(), 0);
}

#[test]
fn a_store_of_the_first_format_keeps_every_row() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("jobs.sqlite");
    std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/data/1/jobs.sqlite"), &file).unwrap();
    let tables = ["owners", "blobs", "chunks", "programs", "program_blobs", "jobs", "outcomes", "events"];
    let contents = |migrations| {
        let db =
            Db { connection: schema::open(Some(&file), migrations, Sharing::None).unwrap(), quota: ROOMY, disk: None };
        let read = |row: &Row| {
            let columns = row.as_ref().column_names().filter(|&column| column != "run");
            columns.map(|column| row.get(column)).collect::<rusqlite::Result<Vec<rusqlite::types::Value>>>()
        };
        assert!(db.all("PRAGMA foreign_key_check", [], |_| Ok(())).unwrap().is_empty());
        tables.map(|table| db.all(&format!("SELECT * FROM {table}"), [], read).unwrap())
    };
    let before = contents(&schema::MIGRATIONS[..1]);
    assert!(before.iter().all(|rows| !rows.is_empty()));
    assert_eq!(contents(schema::MIGRATIONS), before);
}
