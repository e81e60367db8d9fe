<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.warpglass.Warpglass</id>
  <name>Warpglass</name>
  <summary>See where the time goes in your CUDA program</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT AND GPL-3.0-or-later</project_license>
  <description>
    <p>
      Warpglass records an unmodified CUDA program and shows its kernels, copies, API calls and NVTX ranges on a zoomable
      timeline. It explains where the time went and what a fix would gain, and compares runs.
    </p>
    <p>It also opens the files of Nsight Systems, Nsight Compute, PyTorch, nvprof and the Visual Profiler.</p>
  </description>
  <launchable type="desktop-id">org.warpglass.Warpglass.desktop</launchable>
  <provides>
    <binary>warpglass-gui</binary>
    <mediatype>application/x-warpglass-session</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
