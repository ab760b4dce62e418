// A packaged Tpetra has its calls of Kokkos Kernels compiled in. This compiles the one that
// multiplies again, with the hooks.
#include <Tpetra_CrsMatrix_decl.hpp>
#include <Tpetra_CrsMatrix_def.hpp>

template void Tpetra::CrsMatrix<double>::localApply(const Tpetra::MultiVector<double>&,
                                                    Tpetra::MultiVector<double>&, Teuchos::ETransp,
                                                    const double&, const double&) const;
