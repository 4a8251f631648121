//! How a symbolic radix is pinned, as the event stream shows it.

use crate::server::harness::*;

/// The branches of the plain search in the order it made them, and the first input of its finding.
async fn explore(client: &Client, body: &str) -> (Vec<api::Branch>, Option<String>) {
    let source = format!(
        "import org.sosy_lab.sv_benchmarks.Verifier; public class Main {{ public static void main(String[] args) {{
            int radix = Verifier.nondetInt(), x = Verifier.nondetInt(); {body} }} }}"
    );
    let id = client.submit(unmerged(spec_of(vec![file("Main.java", source)]))).await;
    let events = client.events(&id).await;
    let branches =
        kinds(&events).filter_map(|kind| if let Kind::Branch(branch) = kind { Some((**branch).clone()) } else { None });
    let findings = client.wait(&id).await.findings;
    (branches.collect(), findings.first().map(|finding| finding.witness.as_ref().unwrap().inputs[0].java.clone()))
}

fn is_choice(branch: &api::Branch) -> bool {
    branch.kind() == api::BranchKind::Choice
}

#[tokio::test]
async fn a_radix_is_pinned_by_a_short_binary_search_after_the_programs_own_branches() {
    let server = Server::started(&[]);
    let client = server.client();
    for (radix, text) in [(36, "z"), (0, "35"), (2, "100011")] {
        let body =
            format!("String text = Integer.toString(35, radix); assert radix != {radix} || !text.equals(\"{text}\");");
        let (branches, found) = explore(&client, &body).await;
        assert_eq!(found, Some(radix.to_string()));
        let parent = |branch: &&api::Branch| branches.iter().find(|other| Some(other.id) == branch.parent);
        let depth = |branch| std::iter::successors(Some(branch), parent).filter(|branch| is_choice(branch)).count();
        let own = branches.iter().filter(|branch| !is_choice(branch));
        assert!(own.map(depth).all(|depth| matches!(depth, 5 | 6)), "{branches:#?}");
        assert!(branches.iter().filter(|branch| is_choice(branch)).count() <= 34);
    }

    // Every radix fails here, but only on the side of the program's branch that is not taken first.
    let (branches, found) = explore(&client, "Integer.toString(35, radix); if (x > 9) { assert x != 12; }").await;
    assert_eq!(found.as_deref(), Some("2"));
    assert_eq!(branches.iter().map(is_choice).collect::<Vec<_>>(), [true, true, true, true, true, true, false, false]);
}
