fn main() -> std::io::Result<()> {
    tonic_prost_build::configure()
        .build_server(false)
        .compile_protos(&["deadeye/v1/aim_service.proto"], &["../../../proto"])
}
