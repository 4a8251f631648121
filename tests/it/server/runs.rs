//! Runs through the API.

use tonic::Code;

use super::harness::*;

const PAGES: &str = include_str!("../../../examples/Pages.java");

fn run_of(job: api::JobSpec, budget: f64) -> api::RunSpec {
    let job = api::JobSpec { property: api::Property::Unspecified.into(), allow_own: true, ..job };
    api::RunSpec { job: Some(job), budget: Some(budget), ..Default::default() }
}

async fn findings(client: &Client, id: &str, text: &str) -> Vec<api::RunFinding> {
    let request = api::ListFindingsRequest { id: id.into(), text: text.into(), ..Default::default() };
    client.rpc().list_findings(request).await.unwrap().into_inner().findings
}

#[tokio::test]
async fn runs_are_watched_listed_filtered_and_compared() {
    let client = Client::shared();
    let spec = |source: &str| run_of(spec_of(vec![file("Pages.java", source)]), 0.01);
    let old = client.submit_run(spec(PAGES), "pages").await.unwrap().id;
    assert_eq!(client.submit_run(spec("other"), "pages").await.unwrap().id, old);
    let totals = client.finished_run(&old).await.totals.unwrap();
    assert_eq!((totals.violation, totals.safe + 1), (1, totals.jobs));

    let mut request = api::ListRunJobsRequest { id: old.clone(), page_size: 1, ..Default::default() };
    let mut entries = Vec::new();
    while entries.is_empty() || !request.page_token.is_empty() {
        let page = client.rpc().list_run_jobs(request.clone()).await.unwrap().into_inner();
        entries.extend(page.jobs.into_iter().map(|job| job.spec.unwrap().entry));
        request.page_token = page.next_page_token;
    }
    assert!(entries.is_sorted() && entries.len() as u64 == totals.jobs, "{entries:?}");
    let request = api::ListRunJobsRequest { verdict: Verdict::Violation.into(), entry: "COUNT".into(), ..request };
    let [job] = &client.rpc().list_run_jobs(request).await.unwrap().into_inner().jobs[..] else {
        panic!("not one job")
    };
    let found = findings(&client, &old, "arithmetic").await;
    assert_eq!((&found[0].job_id, &*found[0].entry), (&job.id, "Pages.count"));
    assert!(findings(&client, &old, "NullPointer").await.is_empty());

    let new = client.submit_run(spec(&PAGES.replace("pageSize < 0", "pageSize < 1")), "").await.unwrap().id;
    assert_eq!(client.finished_run(&new).await.totals.unwrap().reused, 2, "the two jobs of clamp");
    let request = api::CompareRunsRequest { old_id: old.clone(), new_id: new.clone() };
    let compared = client.rpc().compare_runs(request).await.unwrap().into_inner();
    assert_eq!((compared.added, compared.removed), (Vec::new(), found));
    let changes: Vec<_> = compared.changes.iter().map(|it| (&*it.entry, it.old_verdict(), it.new_verdict())).collect();
    assert_eq!(changes, [("Pages.count", Verdict::Violation, Verdict::Safe)]);

    let listed = client.rpc().list_runs(api::ListRunsRequest { page_size: 1000, ..Default::default() }).await;
    let ids = listed.unwrap().into_inner().runs.into_iter().map(|run| run.id);
    assert_eq!(ids.filter(|id| [&old, &new].contains(&id)).collect::<Vec<_>>(), [new, old]);

    assert_eq!(
        code(client.submit_run(api::RunSpec { budget: Some(f64::NAN), ..spec(PAGES) }, "").await),
        Code::InvalidArgument
    );
    let broken = client.submit_run(spec("class {"), "").await.unwrap().id;
    assert_eq!(client.finished_run(&broken).await.error.unwrap().kind(), api::ErrorKind::Input);
}

#[tokio::test]
async fn a_run_outlasts_a_crash_belongs_to_its_token_and_can_be_cancelled() {
    let mut server = Server::new(&["--tokens-file", "tokens"]);
    std::fs::write(server.path("tokens"), "a 0123456789abcdef\nb fedcba9876543210").unwrap();
    let client = |server: &Server, token| Client::new(server.channel(), Some(token));
    server.start();
    let mut endless = run_of(limited("Endless", |limits| limits.effort = Some(300.0)), 1.0);
    endless.job.as_mut().unwrap().set_property(api::Property::ValidAssert);
    let spec = api::RunSpec { budget: None, include: vec!["Endless.main".into()], ..endless };
    let owner = client(&server, "0123456789abcdef");
    let id = owner.submit_run(spec, "").await.unwrap().id;
    let jobs = async |client: &Client| {
        client.list(api::JobFilter { labels: [("run".into(), id.clone())].into(), ..Default::default() }, 9).await
    };
    until("the run has a job", async || !jobs(&owner).await.is_empty()).await;
    let job = jobs(&owner).await.remove(0).id;
    owner.until_running(&job).await;

    server.kill();
    server.start();
    let (owner, other) = (client(&server, "0123456789abcdef"), client(&server, "fedcba9876543210"));
    owner.until_running_after(&job, 1).await;
    assert_eq!(code(other.rpc().cancel_run(api::CancelRunRequest { id: id.clone() }).await), Code::NotFound);
    let run = owner.rpc().cancel_run(api::CancelRunRequest { id: id.clone() }).await.unwrap().into_inner();
    assert!(run.cancelled && run.state() == JobState::Finished && run.error.is_none(), "{run:?}");
    assert_eq!(owner.stats().await.running_jobs, 0);
}

/// The folder holds two runs of `examples/Pages.java`, of which the newer had not finished.
#[tokio::test]
async fn the_runs_in_a_data_folder_of_the_second_format_go_on() {
    let mut server = Server::new(&["--keep-days", "36500"]);
    std::fs::copy(fixture("data/2/jobs.sqlite"), server.path("jobs.sqlite")).unwrap();
    server.start();
    let client = server.client();
    let runs = client.rpc().list_runs(api::ListRunsRequest::default()).await.unwrap().into_inner().runs;
    assert_eq!(runs.len(), 2);
    for run in runs {
        let totals = client.finished_run(&run.id).await.totals.unwrap();
        assert_eq!((totals.violation, totals.safe + 1), (1, totals.jobs));
        assert_eq!(findings(&client, &run.id, "").await[0].entry, "Pages.count");
    }
}
