;;; maplint.el --- Run maplint's language server with Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Load this file, then use M-x eglot in a C or OpenCL buffer.

;;; Code:

(require 'eglot)

(define-derived-mode maplint-opencl-mode c-mode "OpenCL"
  "Major mode for OpenCL C.")

(add-to-list 'auto-mode-alist '("\\.cl\\'" . maplint-opencl-mode))

;; Eglot runs one server for a buffer.  Where rassumfrassum is installed, that one joins maplint and clangd.
(add-to-list 'eglot-server-programs
             (cons '(c-mode c-ts-mode)
                   (if (and (executable-find "rass") (executable-find "clangd"))
                       '("rass" "--" "clangd" "--" "maplint" "server")
                     '("maplint" "server"))))

(provide 'maplint)

;;; maplint.el ends here
