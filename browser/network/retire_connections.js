// Runs in chrome://certificate-manager. Defines resetConnections(), which retires the context's open connections.
//
// When the certificate verifier's configuration changes, Chromium lets every open connection finish its requests and
// gives it no new ones. Switching a trust source off and on again is such a change, and never trusts more than before.
// Both calls are sent in one task, so the preference ends with its initial value even if Surefoot is killed.

Promise.all([import("./certificates_browser_proxy.js"), import("./certificate_manager.mojom-webui.js")]).then(
  async ([{ CertificatesBrowserProxy }, { CertificateSource }]) => {
    const { handler } = CertificatesBrowserProxy.getInstance();
    const { metadata } = await handler.getCertManagementMetadata();
    if (!metadata.includeSystemTrustStore || metadata.isIncludeSystemTrustStoreManaged) {
      throw new Error("includeSystemTrustStore is disabled or set by a policy");
    }
    globalThis.resetConnections = async () => {
      handler.setIncludeSystemTrustStore(false);
      handler.setIncludeSystemTrustStore(true);
      // The update has no reply. It starts in a later task and reads the certificate database, so the second of two
      // consecutive reads of that database completes after it.
      await handler.getCertificates(CertificateSource.kUserDistrustedCerts);
      await handler.getCertificates(CertificateSource.kUserDistrustedCerts);
    };
  },
);
