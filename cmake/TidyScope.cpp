//===- TidyScope.cpp - Keep clang-tidy out of system headers --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// clang-tidy reports nothing in system headers, but its naming checks and its
// map of parents still walk all of them, which for MLIR's takes ten times as
// long as the rest. This plugin narrows the traversal scope, as clangd does.
//
//===----------------------------------------------------------------------===//

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {
struct ScopeConsumer : ASTConsumer {
  void HandleTranslationUnit(ASTContext &context) override {
    const SourceManager &sources = context.getSourceManager();
    std::vector<Decl *> scope;
    // The precompiled header has only upstream's declarations.
    for (Decl *decl : context.getTranslationUnitDecl()->noload_decls())
      if (!sources.isInSystemHeader(decl->getLocation()))
        scope.push_back(decl);
    context.setTraversalScope(scope);
  }
};

struct ScopeAction : PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<ScopeConsumer>();
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};
} // namespace

static FrontendPluginRegistry::Add<ScopeAction>
    registration("atomicx-tidy-scope", "Skip system headers");
