#' Set up the Python side
#'
#' Makes a private environment under [tools::R_user_dir()], and installs into it the Python package
#' that came with this one. Later sessions find it by themselves, unless `RETICULATE_PYTHON` is set.
#' Run it again after an upgrade.
#'
#' @param python Python 3.11 or later, to make the environment from. By default one on the `PATH`;
#'   if there is none, micromamba, mamba or conda fetches one from conda-forge.
#' @return The path of the environment's Python, invisibly.
#' @examples
#' \dontrun{
#' crf_install()
#' }
#' @export
crf_install <- function(python = NULL) {
  folder <- default_environment()
  if (nzchar(libraries <- Sys.getenv("LD_LIBRARY_PATH"))) {
    on.exit(Sys.setenv(LD_LIBRARY_PATH = libraries))
    Sys.setenv(LD_LIBRARY_PATH = without_system_folders(libraries))
  }
  if (!is.null(python) && !is_recent_python(python)) {
    fail("'", python, "' is not Python 3.11 or later with venv. Name one that is, or leave it out.")
  }
  if (!is.null(python) || !is_recent_python(environment_python(folder))) {
    create_environment(folder, python %||% find_python())
  }
  installed <- environment_python(folder)
  source <- system.file("python", package = "crfanndata", mustWork = TRUE)
  run(installed, "-m", "pip", "install", "--quiet", source)
  message("crf_anndata is installed in ", folder, ".")
  if (nzchar(Sys.getenv("RETICULATE_PYTHON"))) {
    message("RETICULATE_PYTHON names another Python. Unset it to use this one.")
  } else if (reticulate::py_available()) {
    message("Restart R to use it.")
  }
  invisible(installed)
}

# R puts these first, so that a Python from pyenv would load the system's libpython, and lose SSL.
without_system_folders <- function(path) {
  folders <- strsplit(path, ":", fixed = TRUE)[[1]]
  paste(grep("^(/usr)?/lib", folders, value = TRUE, invert = TRUE), collapse = ":")
}

default_environment <- function() {
  file.path(tools::R_user_dir("crfanndata", "data"), "python")
}

# NA if the folder holds no environment.
environment_python <- function(folder) {
  paths <- file.path(folder, c("bin/python", "Scripts/python.exe", "python.exe"))
  paths[file.exists(paths)][1]
}

find_python <- function() {
  Find(is_recent_python, Sys.which(c("python3", "python", paste0("python3.", 14:11))))
}

is_recent_python <- function(python) {
  check <- shQuote("import sys, ensurepip; sys.exit(sys.version_info < (3, 11))")
  !is.na(python) && nzchar(Sys.which(python)) &&
    system2(python, c("-c", check), stdout = FALSE, stderr = FALSE) == 0
}

create_environment <- function(folder, python) {
  if (!is.null(python)) {
    return(run(python, "-m", "venv", "--clear", folder))
  }
  conda <- Find(nzchar, Sys.which(c("micromamba", "mamba", "conda"))) %||% tryCatch(
    reticulate::conda_binary(),
    error = function(error) {
      fail(
        "Found neither Python 3.11 or later, nor conda to fetch it. ",
        "Run reticulate::install_miniconda(), then crf_install() again."
      )
    }
  )
  unlink(folder, recursive = TRUE)
  run(
    conda, "create", "--yes", "--quiet", "--prefix", folder,
    "--override-channels", "--channel", "conda-forge", "python=3.13", "pip"
  )
}

run <- function(program, ...) {
  if (system2(program, shQuote(c(...))) != 0) {
    fail("This command failed, for the reason above: ", paste(c(program, ...), collapse = " "))
  }
}
