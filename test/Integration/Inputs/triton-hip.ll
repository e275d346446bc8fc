; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nounwind willreturn memory(readwrite, inaccessiblemem: none)
define amdgpu_kernel void @scatter(ptr addrspace(1) inreg %0, ptr addrspace(1) inreg readonly captures(none) %1, ptr addrspace(1) inreg readonly captures(none) %2, i32 inreg %3, ptr addrspace(1) inreg readnone captures(none) %4, ptr addrspace(1) inreg readnone captures(none) %5) local_unnamed_addr #0 {
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %8 = shl i32 %7, 8
  %9 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %10 = and i32 %9, 255
  %11 = or disjoint i32 %8, %10
  %12 = icmp slt i32 %11, %3
  br i1 %12, label %13, label %17

13:                                               ; preds = %6
  %14 = sext i32 %11 to i64
  %15 = getelementptr i32, ptr addrspace(1) %1, i64 %14
  %16 = load <1 x i32>, ptr addrspace(1) %15, align 4
  br label %17

17:                                               ; preds = %13, %6
  %18 = phi <1 x i32> [ %16, %13 ], [ zeroinitializer, %6 ]
  %19 = extractelement <1 x i32> %18, i64 0
  %20 = sext i32 %19 to i64
  %21 = getelementptr half, ptr addrspace(1) %0, i64 %20
  br i1 %12, label %22, label %26

22:                                               ; preds = %17
  %23 = sext i32 %11 to i64
  %24 = getelementptr half, ptr addrspace(1) %2, i64 %23
  %25 = load <1 x half>, ptr addrspace(1) %24, align 2
  br label %26

26:                                               ; preds = %22, %17
  %27 = phi <1 x half> [ %25, %22 ], [ zeroinitializer, %17 ]
  %28 = extractelement <1 x half> %27, i64 0
  %29 = and i32 %9, 1
  %30 = ptrtoint ptr addrspace(1) %21 to i64
  %31 = select i1 %12, i64 %30, i64 -1
  %32 = insertelement <2 x half> zeroinitializer, half %28, i32 %29
  %33 = bitcast <2 x half> %32 to i32
  %34 = select i1 %12, i32 %33, i32 0
  %35 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %34, i32 257, i32 15, i32 15, i1 false)
  %36 = or i32 %34, %35
  %37 = bitcast i32 %36 to <2 x half>
  %38 = bitcast i64 %31 to <2 x i32>
  %39 = extractelement <2 x i32> %38, i64 0
  %40 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %39, i32 257, i32 15, i32 15, i1 false)
  %41 = insertelement <2 x i32> poison, i32 %40, i64 0
  %42 = extractelement <2 x i32> %38, i64 1
  %43 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %42, i32 257, i32 15, i32 15, i1 false)
  %44 = insertelement <2 x i32> %41, i32 %43, i64 1
  %45 = bitcast <2 x i32> %44 to i64
  %46 = icmp ne i64 %45, -1
  %47 = or i1 %12, %46
  %48 = select i1 %46, i64 %45, i64 %31
  %49 = icmp eq i32 %29, 0
  %50 = and i1 %49, %47
  %51 = inttoptr i64 %48 to ptr addrspace(1)
  %52 = inttoptr i64 %45 to ptr addrspace(1)
  %53 = select i1 %12, ptr addrspace(1) %21, ptr addrspace(1) %52
  br i1 %50, label %54, label %69

54:                                               ; preds = %26
  %55 = add i64 %31, 2
  %56 = icmp eq i64 %55, %45
  %57 = and i64 %31, 3
  %58 = icmp eq i64 %57, 0
  %59 = and i1 %58, %56
  %60 = and i1 %12, %59
  %61 = and i1 %46, %60
  br i1 %61, label %67, label %62

62:                                               ; preds = %54
  %63 = extractelement <2 x half> %37, i64 0
  %64 = extractelement <2 x half> %37, i64 1
  %65 = atomicrmw fadd ptr addrspace(1) %53, half %63 syncscope("agent") monotonic, align 2
  %66 = atomicrmw fadd ptr addrspace(1) %51, half %64 syncscope("agent") monotonic, align 2
  br label %69

67:                                               ; preds = %54
  %68 = atomicrmw fadd ptr addrspace(1) %53, <2 x half> %37 syncscope("agent") monotonic, align 4
  br label %69

69:                                               ; preds = %67, %62, %26
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #2

attributes #0 = { mustprogress nofree norecurse nounwind willreturn memory(readwrite, inaccessiblemem: none) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-waves-per-eu"="0, 0" "denormal-fp-math-f32"="ieee" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }

!llvm.module.flags = !{!0, !1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{i32 1, !"amdhsa_code_object_version", i32 500}
