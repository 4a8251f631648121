//! The reports that the API offers, each as a file.

use std::io::{Cursor, Write};

use super::baseline::Baseline;
use super::{Context, Finished, graphml, json, junit, junit_xml, sarif};
use crate::api::{self, Report};

const ALL: [Report; 7] =
    [Report::Json, Report::Sarif, Report::Graphml, Report::Junit, Report::JunitZip, Report::JunitXml, Report::Baseline];

/// A job or a run that has finished.
pub struct Results {
    pub jobs: Vec<Finished>,
    pub run: Option<api::Run>,
    pub context: Context,
}

pub fn available(results: &Results) -> Vec<Report> {
    ALL.into_iter().filter(|&report| render(report, results).is_some()).collect()
}

/// With a name to save it under; `None` if there is nothing for that report.
pub fn render(report: Report, Results { jobs, run, context }: &Results) -> Option<(String, Vec<u8>)> {
    jobs.first()?;
    let (name, text) = match report {
        Report::Unspecified => return None,
        Report::Json => ("report.json".into(), json::lines(jobs, run.as_ref(), context)),
        Report::Sarif => ("report.sarif".into(), sarif::log(jobs, context)),
        Report::Graphml if run.is_some() => return None,
        Report::Graphml => ("witness.graphml".into(), graphml::witness(jobs.first()?, context)?),
        Report::Junit => {
            let (path, text) = junit::tests(jobs).into_iter().next()?;
            (path.rsplit('/').next()?.into(), text)
        }
        Report::JunitZip => return Some(("tests.zip".into(), zipped(&junit::tests(jobs))?)),
        Report::JunitXml => ("report.xml".into(), junit_xml::report(jobs, context, false)),
        Report::Baseline => (Baseline::FILE.into(), Baseline::default().after(run.as_ref()?, jobs, context).text()),
    };
    Some((name, text.into_bytes()))
}

fn zipped(files: &[(String, String)]) -> Option<Vec<u8>> {
    files.first()?;
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        zip.start_file(path, zip::write::SimpleFileOptions::default()).ok()?;
        zip.write_all(text.as_bytes()).ok()?;
    }
    Some(zip.finish().ok()?.into_inner())
}
