pub fn run(_: crate::options::ViewArgs) -> crate::report::Outcome {
    Ok(())
}
